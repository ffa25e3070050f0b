#include "ecm/factorer.hpp"

#include <algorithm>
#include <numbers>

#include "ecm/runner.hpp"
#include "numbers/factors.hpp"
#include "support/error.hpp"
#include "support/finally.hpp"

namespace limbsmith::ecm {
namespace {

constexpr std::uint64_t kTrialDivisionLimit = 1 << 16;
constexpr int kFirstDigits = 8;
/// Each round then takes about three times as long as the one before.
constexpr int kDigitsToARound = 2;
/// Smaller rounds take milliseconds.
constexpr int kFewestDigitsForACrew = 16;

void sort(Factorisation& factorisation) {
  std::sort(factorisation.primes.begin(), factorisation.primes.end());
  std::sort(factorisation.composites.begin(), factorisation.composites.end());
}

}  // namespace

Factorisation Factorisation::of(const Split& split) {
  Factorisation result;
  const auto file = [&](const Integer& piece) {
    (is_probable_prime(piece) ? result.primes : result.composites).push_back(piece);
  };
  for (const Find& find : split.finds) {
    file(find.factor);
    if (find.curve) result.finds.push_back(find);
  }
  if (split.cofactor > 1) file(split.cofactor);
  sort(result);
  return result;
}

Factorer::Factorer(const Integer& n, Processors& processors, Random& random, cluster::Crew* crew)
    : n_(n), processors_(processors), random_(random), crew_(crew) {
  if (n < 1) throw Error("only positive numbers have prime factors");
  Integer rest = n;
  primes_ = remove_small_primes(rest, kTrialDivisionLimit);
  if (rest > 1) add(rest, 1, kFirstDigits);
}

void Factorer::step() {
  const Composite composite = open_.front();
  JobListener nobody;
  Job job{.n = composite.value, .listener = &nobody};
  Runner runner({.digits = composite.digits, .stop_at_find = true}, processors_, random_,
                composite.digits >= kFewestDigitsForACrew ? crew_ : nullptr);
  finally([&] { runner.run({&job, 1}, {}, [] {}); }, [&] { record(composite, job); });
}

Factorisation Factorer::result() const {
  Factorisation result{primes_, {}, finds_};
  for (const Composite& composite : open_) {
    result.composites.insert(result.composites.end(), composite.multiplicity, composite.value);
  }
  sort(result);
  if (product(result.primes) * product(result.composites) != n_) {
    throw WrongResult("the factors do not multiply to {}", n_);
  }
  return result;
}

void Factorer::record(const Composite& composite, const Job& job) {
  open_.erase(open_.begin());
  if (job.split.finds.empty()) {
    // A curve that finds every prime at once shows that the bounds are too large to part them.
    const int change = job.whole_in_stage != 0 ? -kDigitsToARound : kDigitsToARound;
    return enqueue({composite.value, composite.multiplicity, composite.digits + change});
  }
  for (const Find& find : job.split.finds) {
    finds_.push_back(find);
    add(find.factor, composite.multiplicity, kFirstDigits);
  }
  add(job.split.cofactor, composite.multiplicity, composite.digits);
}

void Factorer::add(const Integer& value, long multiplicity, int digits) {
  const Power power = as_perfect_power(value);
  multiplicity *= power.exponent;
  if (is_probable_prime(power.base)) {
    primes_.insert(primes_.end(), multiplicity, power.base);
  } else {
    enqueue({power.base, multiplicity, digits});
  }
}

void Factorer::enqueue(Composite composite) {
  const auto root_digits = static_cast<int>(NTL::log(composite.value) / std::numbers::ln10 / 2) + 1;
  composite.digits = std::clamp(composite.digits, 1, std::min(root_digits, kMostDigits));
  open_.insert(std::ranges::upper_bound(open_, composite.digits, {}, &Composite::digits),
               composite);
}

}  // namespace limbsmith::ecm
