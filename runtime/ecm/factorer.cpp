#include "ecm/factorer.hpp"

#include <algorithm>

#include "ecm/runner.hpp"
#include "numbers/factors.hpp"
#include "support/checksum.hpp"
#include "support/error.hpp"
#include "support/finally.hpp"

namespace limbsmith::ecm {
namespace {

constexpr int kFirstDigits = 8;
/// Each round then takes about three times as long as the one before.
constexpr int kDigitsToARound = 2;
/// Smaller rounds take milliseconds.
constexpr int kFewestDigitsForACoordinator = 16;

void sort(Pieces& pieces) {
  std::sort(pieces.primes.begin(), pieces.primes.end());
  std::sort(pieces.composites.begin(), pieces.composites.end());
  std::sort(pieces.untested.begin(), pieces.untested.end());
}

}  // namespace

Integer Pieces::cofactor() const { return product(composites) * product(untested); }

Pieces Pieces::of(const Split& split, Monitor& monitor) {
  Pieces result;
  const auto file = [&](const Integer& piece, Primality known) {
    const Primality kind = known == Primality::kUntested ? test_primality(piece, monitor) : known;
    (kind == Primality::kPrime       ? result.primes
     : kind == Primality::kComposite ? result.composites
                                     : result.untested)
        .push_back(piece);
  };
  for (const Find& find : split.finds) {
    file(find.factor, find.factor == split.cofactor ? split.primality : Primality::kUntested);
    if (find.curve) result.finds.push_back(find);
  }
  if (split.cofactor > 1) file(split.cofactor, split.primality);
  sort(result);
  return result;
}

Factorer::Factorer(const Integer& n, DeviceSelector& devices, Random& random,
                   FactorerSettings settings)
    : n_(n), devices_(devices), random_(random), settings_(settings) {
  if (n < 1) throw Error("only positive numbers have prime factors");
  Integer rest = n;
  primes_ = remove_small_primes(rest);
  if (rest > 1) add({rest, 1, kFirstDigits});
}

void Factorer::step() {
  const Composite composite = open_.front();
  JobListener nobody;
  Job job{.n = composite.value, .listener = &nobody};
  const Plan plan{.digits = composite.digits,
                  .stop_at_find = true,
                  .first_index = index_of_next_round(composite),
                  .own_stage2 = settings_.own_stage2};
  Runner runner(plan, devices_, random_,
                composite.digits >= kFewestDigitsForACoordinator ? settings_.coordinator : nullptr);
  finally(
      [&] {
        runner.run({&job, 1}, {.state = settings_.state}, [] {});
      },
      [&] { record(composite, job); });
}

std::uint64_t Factorer::index_of_next_round(const Composite& composite) {
  const int earlier = rounds_run_[{composite.value, composite.digits}]++;
  return checksum_of_bytes(fmt::format("{} {} {}", composite.value, composite.digits, earlier));
}

Pieces Factorer::result() const {
  Pieces result{primes_, {}, untested_, finds_};
  for (const Composite& composite : open_) {
    result.composites.insert(result.composites.end(), composite.multiplicity, composite.value);
  }
  sort(result);
  if (product(result.primes) * result.cofactor() != n_) {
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
    add({find.factor, composite.multiplicity, kFirstDigits});
  }
  add({job.split.cofactor, composite.multiplicity, composite.digits}, job.split.primality);
}

void Factorer::add(Composite piece, Primality primality) {
  const Power power = as_perfect_power(piece.value);
  piece = {power.base, piece.multiplicity * power.exponent, piece.digits};
  if (power.exponent > 1 || primality == Primality::kUntested) {
    primality = test_primality(piece.value, devices_.monitor());
  }
  if (primality == Primality::kComposite) return enqueue(piece);
  auto& pieces = primality == Primality::kPrime ? primes_ : untested_;
  pieces.insert(pieces.end(), piece.multiplicity, piece.value);
}

void Factorer::enqueue(Composite composite) {
  composite.digits =
      std::clamp(composite.digits, 1, std::min(root_digits(composite.value), kMostDigits));
  open_.insert(std::ranges::upper_bound(open_, composite.digits, {}, &Composite::digits),
               composite);
}

}  // namespace limbsmith::ecm
