#include "numbers/primality.hpp"

namespace limbsmith {
namespace {

/// Calls `step` on each bit of `exponent`, from the highest.
void for_each_bit(const mpz_class& exponent, Monitor& monitor, const auto& step) {
  for (auto bit = mpz_sizeinbase(exponent.get_mpz_t(), 2); bit-- > 0;) {
    monitor.advance(0);
    step(mpz_tstbit(exponent.get_mpz_t(), bit) != 0);
  }
}

/// Divides by the largest power of two, and gives its exponent.
mp_bitcnt_t remove_twos(mpz_class& value) {
  const mp_bitcnt_t twos = mpz_scan1(value.get_mpz_t(), 0);
  value >>= twos;
  return twos;
}

/// With n - 1 = d 2^s: 2^d = 1, or 2^(d 2^r) = -1 for some r < s.
bool passes_strong_test(const mpz_class& n, Monitor& monitor) {
  mpz_class d = n - 1;
  const mp_bitcnt_t s = remove_twos(d);
  mpz_class x = 1;
  for_each_bit(d, monitor, [&](bool set) { x = (x * x << int{set}) % n; });
  if (x == 1) return true;
  for (mp_bitcnt_t r = 0; r < s; ++r, x = x * x % n) {
    if (x == n - 1) return true;
    monitor.advance(0);
  }
  return false;
}

/// With n + 1 = d 2^s, Q = 1 and the least P >= 3 for which P^2 - 4 has the Jacobi symbol -1:
/// U(d) = 0 and V(d) = ±2, or V(d 2^r) = 0 for some r < s - 1. A square has no such P.
bool passes_lucas_test(const mpz_class& n, Monitor& monitor) {
  long p = 3;
  while (mpz_si_kronecker(p * p - 4, n.get_mpz_t()) != -1) ++p;
  mpz_class d = n + 1;
  const mp_bitcnt_t s = remove_twos(d);
  mpz_class v = 2;     // V(k), of either sign
  mpz_class next = p;  // V(k + 1)
  for_each_bit(d, monitor, [&](bool set) {
    (set ? v : next) = (v * next - p) % n;
    mpz_class& doubled = set ? next : v;
    doubled = (doubled * doubled - 2) % n;
  });
  const auto is_zero = [&](const mpz_class& value) { return value % n == 0; };
  // (P^2 - 4) U(k) = 2 V(k + 1) - P V(k)
  if ((is_zero(v - 2) || is_zero(v + 2)) && is_zero(2 * next - p * v)) return true;
  for (mp_bitcnt_t r = 0; r + 1 < s; ++r, v = (v * v - 2) % n) {
    if (v == 0) return true;
    monitor.advance(0);
  }
  return false;
}

}  // namespace

bool passes_baillie_psw(const Integer& value, Monitor& monitor) {
  const mpz_class n = to_gmp(value);
  return passes_strong_test(n, monitor) && mpz_perfect_square_p(n.get_mpz_t()) == 0 &&
         passes_lucas_test(n, monitor);
}

bool is_probable_prime(const Integer& value, Monitor& monitor) {
  if (NTL::NumBits(value) <= kQuickPrimeTestBits) return is_probable_prime(value);
  constexpr unsigned long kSieveLimit = 1 << 12;
  const mpz_class small_primes = mpz_class::primorial(kSieveLimit);
  return NTL::sign(value) > 0 && gcd(to_gmp(value), small_primes) == 1 &&
         passes_baillie_psw(value, monitor);
}

Primality test_primality(const Integer& value, Monitor& monitor) {
  try {
    return is_probable_prime(value, monitor) ? Primality::kPrime : Primality::kComposite;
  } catch (const Interrupted&) {
    return Primality::kUntested;
  }
}

}  // namespace limbsmith
