#include "input/functions.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "numbers/factors.hpp"
#include "numbers/primes.hpp"
#include "support/error.hpp"

namespace limbsmith {
namespace {

/// Term d of a sequence in which term d divides term n whenever d divides n.
using DivisibilitySequence = std::function<Integer(long)>;

double log2_of(const Integer& nonzero) { return NTL::log(NTL::abs(nonzero)) / std::numbers::ln2; }

long to_index(const Integer& n, long least) {
  if (n < least) throw Error("n must be at least {}", least);
  if (NTL::NumBits(n) > kMaxIndexBits) throw Error("n exceeds the limit of 2^{}", kMaxIndexBits);
  return NTL::conv<long>(n);
}

/// Collects factors, so that an oversized product is refused before any multiplication.
class Product {
 public:
  void include(Integer factor) {
    bits_ += log2_of(factor);
    check_bits(bits_);
    factors_.push_back(std::move(factor));
  }

  Integer value() const { return product(factors_); }

 private:
  std::vector<Integer> factors_;
  double bits_ = 0;
};

std::vector<long> distinct_primes(long n) {
  std::vector<long> primes;
  for (long p = 2; p * p <= n; ++p) {
    if (n % p == 0) primes.push_back(p);
    while (n % p == 0) n /= p;
  }
  if (n > 1) primes.push_back(n);
  return primes;
}

/// The product of term(n / d)^moebius(d) over the d that are made of `primes`.
/// Taking one prime at a time keeps every quotient exact, and no larger than term(n).
Integer primitive_part(const DivisibilitySequence& term, long n, std::span<const long> primes) {
  if (primes.empty()) return term(n);
  const auto others = primes.subspan(1);
  const Integer multiple = primitive_part(term, n, others);
  return exact_quotient(multiple, primitive_part(term, n / primes[0], others));
}

/// Phi(n, k s^2) splits when n is an odd multiple of this.
long aurifeuillian_period(long k) { return k % 4 == 1 ? k : 2 * k; }

/// The squarefree k with x = k s^2. Throws Error unless Phi(n, x) splits.
long aurifeuillian_base(long n, const Integer& x) {
  const auto primes = distinct_primes(n);
  for (std::size_t subset = 1; x > 0 && subset < std::size_t{1} << primes.size(); ++subset) {
    long k = 1;
    for (std::size_t i = 0; i < primes.size(); ++i) k *= (subset >> i & 1) != 0 ? primes[i] : 1;
    const long period = aurifeuillian_period(k);
    if (n % (2 * period) == period && NTL::sqr(NTL::SqrRoot(k * x)) == k * x) return k;
  }
  throw Error(
      "Phi(n,x) has no Aurifeuillian parts here; they need x = k*s^2 with k > 1 squarefree, "
      "and n an odd multiple of k if k%4 is 1, or else of 2*k");
}

/// The sum of (k | 2i + 1) y^i over first <= i < first + count, divided by y^first.
Integer gauss_sum(long k, const Integer& y, long first, long count) {
  if (count == 1) return Integer(NTL::Jacobi(Integer(k % (2 * first + 1)), Integer(2 * first + 1)));
  const long half = count / 2;
  return gauss_sum(k, y, first, half) +
         gauss_sum(k, y, first + half, count - half) * NTL::power(y, half);
}

}  // namespace

void check_bits(double bits) {
  if (bits > kMaxValueBits) throw Error("a value exceeds the limit of {} bits", kMaxValueBits);
}

Integer checked_product(const Integer& a, const Integer& b) {
  check_bits(static_cast<double>(NTL::NumBits(a) + NTL::NumBits(b) - 1));
  return a * b;
}

Integer checked_power(const Integer& base, const Integer& exponent) {
  if (exponent < 0) throw Error("the exponent is negative");
  if (exponent == 0) return Integer(1);
  if (NTL::abs(base) <= 1) return NTL::IsOdd(exponent) ? base : NTL::abs(base);

  const auto capped = NTL::conv<long>(std::min(exponent, Integer(kMaxValueBits + 1)));
  check_bits(static_cast<double>(capped) * log2_of(base));
  return NTL::power(base, capped);
}

Integer exact_quotient(const Integer& dividend, const Integer& divisor) {
  if (divisor == 0) throw Error("division by zero");
  Integer quotient;
  if (!NTL::divide(quotient, dividend, divisor)) throw Error("the division leaves a remainder");
  return quotient;
}

Integer signed_remainder(const Integer& dividend, const Integer& divisor) {
  if (divisor == 0) throw Error("division by zero");
  return NTL::sign(dividend) * (NTL::abs(dividend) % NTL::abs(divisor));
}

Integer multifactorial(const Integer& n, const Integer& step) {
  if (n < 0) throw Error("a negative number has no factorial");
  if (step < 1) throw Error("the step of a multifactorial must be at least 1");
  // Half of the terms are at least n / 2.
  const Integer half = std::min(n / (2 * step), Integer(kMaxValueBits));
  check_bits(NTL::conv<double>(half * (NTL::NumBits(n) - 2)));
  Product product;
  for (Integer term = n; term > 0; term -= step) product.include(term);
  return product.value();
}

Integer primorial(const Integer& n, const Integer& first) {
  const auto last = static_cast<std::uint64_t>(to_index(n, 0));
  if (first > n) return Integer(1);
  const std::uint64_t least = first < 1 ? 1 : NTL::conv<std::uint64_t>(first);
  // The primes of a range this long have about 1.44 bits for each number in it.
  check_bits(static_cast<double>(last) - static_cast<double>(least));
  Product product;
  for (PrimesAbove prime(least - 1); *prime <= last; ++prime) product.include(to_integer(*prime));
  return product.value();
}

Integer cyclotomic(const Integer& n, const Integer& x) {
  const long index = to_index(n, 1);
  if (index <= 2) return index == 1 ? x - 1 : x + 1;
  const auto term = [&x](long d) {
    const Integer value = checked_power(x, Integer(d)) - 1;
    // At x = 1 and x = -1 the zeros cancel in pairs, and L'Hopital's rule leaves d for each.
    return value == 0 ? Integer(d) : value;
  };
  return primitive_part(term, index, distinct_primes(index));
}

AurifeuillianParts aurifeuillian_parts(const Integer& n, const Integer& x) {
  const Integer whole = cyclotomic(n, x);
  const long index = to_index(n, 1);
  const long k = aurifeuillian_base(index, x);
  const Integer y = NTL::power(x, index / aurifeuillian_period(k));
  // Modulo Phi(n, x), y is a root of unity, and so a Gauss sum gives a square root of the square
  // k y. It equals the integer root modulo L, and its negative modulo M.
  const Integer l = NTL::GCD(whole, y * gauss_sum(k, y, 0, k) - NTL::SqrRoot(k * y));
  return {l, whole / l};
}

Integer lucas_u(const Integer& p, const Integer& q, const Integer& n) {
  const long index = to_index(n, 0);
  Integer current(0);  // U(i), where i is the leading bits of the index
  Integer next(1);     // U(i + 1)
  for (long bit = NTL::NumBits(index) - 1; bit >= 0; --bit) {
    const Integer even = checked_product(current, 2 * next - checked_product(p, current));
    const Integer odd = checked_product(next, next) - checked_product(q, NTL::sqr(current));
    const bool set = NTL::bit(index, bit) != 0;
    current = set ? odd : even;
    next = set ? p * odd - q * even : odd;
  }
  return current;
}

Integer primitive_lucas_u(const Integer& p, const Integer& q, const Integer& n) {
  const long index = to_index(n, 1);
  const auto term = [&](long d) { return lucas_u(p, q, Integer(d)); };
  return primitive_part(term, index, distinct_primes(index));
}

}  // namespace limbsmith
