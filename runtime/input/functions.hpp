#pragma once

#include "numbers/integer.hpp"

// The arithmetic that expressions offer. Each function throws Error for an argument outside its
// domain, and before it computes a value, final or intermediate, far above kMaxValueBits.

namespace limbsmith {

inline constexpr long kMaxValueBits = 1L << 24;

/// The n of a primorial, a cyclotomic value or a Lucas term has at most this many bits.
inline constexpr long kMaxIndexBits = 40;

/// Throws Error if `bits`, a value's size or a lower bound on it, exceeds kMaxValueBits.
void check_bits(double bits);

Integer checked_product(const Integer& a, const Integer& b);

/// base^exponent for exponent >= 0; 0^0 is 1.
Integer checked_power(const Integer& base, const Integer& exponent);

/// Throws Error unless `divisor` divides `dividend`.
Integer exact_quotient(const Integer& dividend, const Integer& divisor);

/// The remainder that has the dividend's sign.
Integer signed_remainder(const Integer& dividend, const Integer& divisor);

/// n (n - step) (n - 2 step) ... over the positive terms, for n >= 0 and step >= 1.
Integer multifactorial(const Integer& n, const Integer& step);

/// The product of the primes from `first` to `n`, both included, for n >= 0.
Integer primorial(const Integer& n, const Integer& first);

/// The n-th cyclotomic polynomial at x, for n >= 1.
Integer cyclotomic(const Integer& n, const Integer& x);

/// Coprime, with l * m = cyclotomic(n, x), and named as in the Cunningham tables.
struct AurifeuillianParts {
  Integer l;
  Integer m;
};

/// Needs x = k s^2 with k > 1 squarefree, and n an odd multiple of k if k = 1 mod 4, else of 2k.
AurifeuillianParts aurifeuillian_parts(const Integer& n, const Integer& x);

/// U(n) for n >= 0, where U(0) = 0, U(1) = 1 and U(i + 1) = p U(i) - q U(i - 1).
Integer lucas_u(const Integer& p, const Integer& q, const Integer& n);

/// The product of U(n / d)^moebius(d) over the divisors d of n, for n >= 1.
Integer primitive_lucas_u(const Integer& p, const Integer& q, const Integer& n);

}  // namespace limbsmith
