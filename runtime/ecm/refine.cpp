#include "ecm/refine.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "ecm/factorer.hpp"
#include "numbers/factors.hpp"

namespace limbsmith::ecm {
namespace {

/// Two primes of this size are parted in a fraction of a second.
constexpr int kMostDigitsOfALeftover = 15;
/// A few rounds beyond a prime's size make a miss very unlikely.
constexpr int kExtraDigits = 6;

/// Hears of a stop, and reports nothing.
class StopRelay final : public Monitor {
 public:
  explicit StopRelay(Monitor& monitor) : monitor_(monitor) {}

 private:
  void count(double /*steps*/) override { monitor_.advance(0); }

  Monitor& monitor_;
};

class Refiner {
 public:
  Refiner(const Job& job, const Plan& plan, Monitor& monitor)
      : job_(job), digits_(plan.digits.value_or(0)), monitor_(monitor) {}

  /// Splits each piece as far as the others and roots allow, and those that a curve has found into
  /// primes. The cofactor is one of those if a curve's divisor, `finder`, holds it.
  void refine(Split& split, const Find* finder) {
    learn(job_.split.finds);
    learn(split.finds);
    for (const Find& find : split.finds) {
      if (find.curve) factor_if_composite(find.factor);
    }
    if (finder != nullptr || is_small_leftover(split.cofactor)) factor_if_composite(split.cofactor);
    known_.insert(split.cofactor);
    split_up(split.finds);
    std::vector<Integer> pieces = pieces_of(split.cofactor);
    if (pieces.size() == 1) return;
    split.cofactor = pieces.back();
    pieces.pop_back();
    for (const Integer& piece : pieces) {
      split.finds.push_back(finder != nullptr ? *finder : Find{});
      split.finds.back().factor = piece;
    }
  }

  /// Each piece is credited as its find was.
  void split_up(std::vector<Find>& finds) const {
    std::vector<Find> refined;
    for (const Find& find : finds) {
      if (find.factor <= kTrialDivisionLimit && !find.curve) {
        refined.push_back(find);
        continue;
      }
      for (const Integer& piece : pieces_of(find.factor)) {
        refined.push_back({piece, find.stage, find.curve, find.name});
      }
    }
    finds = std::move(refined);
  }

 private:
  void learn(std::span<const Find> finds) {
    for (const Find& find : finds) {
      if (find.factor > kTrialDivisionLimit) known_.insert(find.factor);
    }
  }

  /// The curves have all run, and if this is composite, it has a factor of the size looked for.
  bool is_small_leftover(const Integer& n) const {
    return job_.curves > 0 && job_.done.count() == job_.curves &&
           root_digits(n) <= std::min(digits_, kMostDigitsOfALeftover);
  }

  /// On this thread alone, since other jobs are being refined on the others.
  void factor_if_composite(const Integer& n) {
    if (test_primality(n, monitor_) != Primality::kComposite) return;
    StopRelay relay(monitor_);
    DeviceSelector cpu({DeviceChoice::Kind::kCpu}, 1, relay);
    Random random(job_.seed);
    Factorer factorer(n, cpu, random, {.own_stage2 = true});
    try {
      while (factorer.can_step() && factorer.digits() <= digits_ + kExtraDigits) factorer.step();
    } catch (const Interrupted&) {
      // What it has is still of use, and the monitor will stop the caller too.
    }
    const Pieces factors = factorer.result();
    known_.insert(factors.primes.begin(), factors.primes.end());
  }

  /// Ascending, each as often as it divides n.
  std::vector<Integer> pieces_of(const Integer& n) const {
    std::vector<Integer> divisors;
    for (const Integer& other : known_) divisors.push_back(NTL::GCD(n, other));
    std::vector<Integer> pieces;
    for (const auto& [base, exponent] : split_coprime(n, divisors)) {
      pieces.insert(pieces.end(), exponent, base);
    }
    return pieces;
  }

  const Job& job_;
  int digits_;
  Monitor& monitor_;
  std::set<Integer> known_;  // divisors of the job's number
};

/// Of a product of small primes, the largest stays as the cofactor.
void take_out_small_primes(Split& split) {
  std::vector<Integer> primes = remove_small_primes(split.cofactor);
  if (split.cofactor == 1) {
    split.cofactor = primes.back();
    primes.pop_back();
  }
  for (Integer& prime : primes) split.finds.push_back({std::move(prime)});
}

}  // namespace

void examine(Job& job, const Plan& plan, Monitor& monitor) {
  Split& split = job.split;
  if (plan.refine && job.n > 2) {
    take_out_small_primes(split);
    Refiner(job, plan, monitor).refine(split, nullptr);
  }
  if (!plan.refine && split.finds.empty()) return;
  split.primality = test_primality(split.cofactor, monitor);
  job.finished |=
      split.primality == Primality::kPrime || (plan.stop_at_find && !split.finds.empty());
}

std::vector<Find> enter_divisors(Job& job, std::span<const Find> divisors, const Plan& plan,
                                 Monitor& monitor) {
  const bool has_run_all = job.done.count() == job.curves;
  Split found = split_by(job.split.cofactor, divisors);
  if (plan.refine && (has_run_all || !divisors.empty())) {
    const auto finder = std::ranges::find_if(
        divisors, [&](const Find& divisor) { return NTL::divide(divisor.factor, found.cofactor); });
    Refiner refiner(job, plan, monitor);
    refiner.refine(found, finder != divisors.end() ? &*finder : nullptr);
    refiner.split_up(job.split.finds);  // the copies of a composite root
    std::ranges::stable_sort(found.finds, {}, [](const Find& find) {
      return std::tuple(!find.curve, find.curve, find.stage);
    });
  }

  Split& split = job.split;
  split.finds.insert(split.finds.end(), found.finds.begin(), found.finds.end());
  split.cofactor = found.cofactor;
  if (!found.finds.empty()) job.whole_in_stage = 0;
  if (found.finds.empty() && !divisors.empty()) job.whole_in_stage = divisors.front().stage;
  if (!found.finds.empty() || (!divisors.empty() && split.primality == Primality::kUntested)) {
    split.primality = test_primality(split.cofactor, monitor);
  }
  job.finished = has_run_all || split.primality == Primality::kPrime ||
                 (plan.stop_at_find && !divisors.empty());
  return std::move(found.finds);
}

}  // namespace limbsmith::ecm
