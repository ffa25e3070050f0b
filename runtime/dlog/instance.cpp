#include "dlog/instance.hpp"

#include "numbers/factors.hpp"
#include "support/error.hpp"

namespace limbsmith::dlog {
namespace {

void require_size(const Integer& value, std::string_view name) {
  if (NTL::NumBits(value) <= kMostModulusBits) return;
  throw Refused("{} has {} bits, and the limit is {}", name, NTL::NumBits(value), kMostModulusBits);
}

void validate_factors(std::span<const Integer> factors, const std::optional<Integer>& whole,
                      std::string_view name) {
  Integer all(1);
  for (const Integer& factor : factors) {
    require_size(all *= factor, fmt::format("the product of the {}'s factors", name));
    if (factor < 2 || !is_probable_prime(as_perfect_power(factor).base)) {
      throw Refused("{} is given as a factor of the {}, but is no prime or prime power", factor,
                    name);
    }
    if (whole && !NTL::divide(*whole, all)) {
      throw Refused("the factor {} does not divide the {}{}", factor, name,
                    NTL::divide(*whole, factor) ? " as often as it is given" : "");
    }
  }
}

}  // namespace

void validate(const Instance& instance) {
  if (instance.modulus < 1) throw Refused("the modulus must be positive, not {}", instance.modulus);
  require_size(instance.modulus, "the modulus");
  if (instance.interval && instance.interval->low > instance.interval->high) {
    throw Refused("the interval from {} to {} is empty", instance.interval->low,
                  instance.interval->high);
  }
  const Hints& hints = instance.hints;
  if (hints.order) {
    if (*hints.order < 1) throw Refused("the order must be positive, not {}", *hints.order);
    require_size(*hints.order, "the order");
  }
  validate_factors(hints.order_factors, hints.order, "order");
  validate_factors(hints.modulus_factors, instance.modulus, "modulus");
}

std::string describe(const Instance& instance) {
  const auto& interval = instance.interval;
  return fmt::format(
      "{}^x = {} mod {}{}", instance.base % instance.modulus, instance.target % instance.modulus,
      instance.modulus,
      interval ? fmt::format(", x from {} to {}", interval->low, interval->high) : "");
}

}  // namespace limbsmith::dlog
