#include "dlog/hints.hpp"

#include "numbers/factors.hpp"

namespace limbsmith::dlog {
namespace {

/// The number of units, if the hints leave at most one prime of the modulus out.
std::optional<Integer> totient(const Instance& instance) {
  Integer count(1);
  for (const auto& [base, exponent] :
       split_coprime(instance.modulus, instance.hints.modulus_factors)) {
    if (!is_probable_prime(base)) return std::nullopt;
    count *= NTL::power(base, exponent - 1) * (base - 1);
  }
  return count;
}

Integer order_from_factors(const Instance& instance, const Equation& units) {
  constexpr long kMostRepeats = 64;
  Integer listed = product(instance.hints.order_factors);
  Integer power = power_mod(units.base, listed, units.modulus);
  if (NTL::IsOne(power)) return listed;
  if (const auto count = totient(instance); count && NTL::divide(*count, listed)) return *count;
  for (long repeats = 2; repeats <= kMostRepeats; ++repeats) {
    power = power_mod(power, listed, units.modulus);
    if (NTL::IsOne(power)) return NTL::power(listed, repeats);
  }
  throw Refused(
      "the order's factors are wrong or incomplete: they neither cover the base's order, nor "
      "divide a known number of units; give the order too if the list is partial");
}

}  // namespace

Hints checked_hints(const Instance& instance, const Equation& units) {
  Hints hints = instance.hints;
  if (units.modulus == 1) return hints;
  if (hints.order && !NTL::IsOne(power_mod(units.base, *hints.order, units.modulus))) {
    throw Refused("the given order is wrong: the base to that power is not 1");
  }
  if (!hints.order && !hints.order_factors.empty())
    hints.order = order_from_factors(instance, units);
  return hints;
}

}  // namespace limbsmith::dlog
