#pragma once

#include <span>
#include <vector>

#include "numbers/integer.hpp"

namespace limbsmith {

struct Power {
  Integer base;
  long exponent = 1;

  bool operator==(const Power&) const = default;
};

/// `value` >= 2 as a power with the largest possible exponent.
Power as_perfect_power(const Integer& value);

/// Divides `value` by `divisor` >= 2 as often as that is exact, and says how often.
long divide_out(Integer& value, const Integer& divisor);

/// Splits n as far as its `divisors` allow: n is the product of the result, whose bases are
/// pairwise coprime, no perfect powers, and ascending.
std::vector<Power> split_coprime(const Integer& n, std::span<const Integer> divisors);

inline constexpr long kTrialDivisionLimit = 1 << 16;

/// Takes the primes up to that limit out of n >= 1, and lists them with their multiplicity.
std::vector<Integer> remove_small_primes(Integer& n);

/// The digits of n's square root. The least prime of a composite has no more.
int root_digits(const Integer& n);

Integer product(std::span<const Integer> factors);

}  // namespace limbsmith
