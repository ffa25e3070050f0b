#pragma once

#include "dlog/smooth_group.hpp"
#include "dlog/walks/search_problem.hpp"
#include "numbers/integer.hpp"
#include "support/monitor.hpp"

namespace limbsmith::dlog {

/// N has exactly `bits` bits, and the primes of p - 1 and q - 1 have at most `smooth_bits`: all but
/// two of each have exactly that many. Throws Error for sizes out of range.
SmoothGroup random_smooth_group(long bits, long smooth_bits, Random& random, Monitor& monitor);

/// A subgroup of prime order modulo a prime.
struct PrimeSubgroup {
  Integer modulus;
  Integer order;
  Integer generator;

  /// The logarithm of a random element.
  SearchProblem random_problem(Random& random) const;
};

/// Needs `modulus_bits` at least 10 more than `order_bits`.
PrimeSubgroup random_prime_subgroup(long modulus_bits, long order_bits, Random& random);

}  // namespace limbsmith::dlog
