#include "numbers/factors.hpp"

#include <algorithm>
#include <numbers>
#include <primesieve.hpp>

namespace limbsmith {

Power as_perfect_power(const Integer& value) {
  Power power{value};
  while (is_perfect_power(power.base)) {
    primesieve::iterator primes;
    std::optional<Integer> root;
    long degree = 0;
    while (!root) {
      degree = static_cast<long>(primes.next_prime());
      root = exact_root(power.base, degree);
    }
    power = {*root, power.exponent * degree};
  }
  return power;
}

long divide_out(Integer& value, const Integer& divisor) {
  if (!NTL::divide(value, value, divisor)) return 0;
  const long pairs = divide_out(value, NTL::sqr(divisor));
  return 1 + 2 * pairs + NTL::divide(value, value, divisor);
}

std::vector<Power> split_coprime(const Integer& n, std::span<const Integer> divisors) {
  std::vector<Integer> bases;
  std::vector<Integer> waiting(divisors.begin(), divisors.end());
  waiting.push_back(n);
  while (!waiting.empty()) {
    Integer next = std::move(waiting.back());
    waiting.pop_back();
    if (NTL::IsOne(next)) continue;
    const auto shares_a_factor = [&](const Integer& base) { return NTL::GCD(base, next) != 1; };
    const auto overlap = std::ranges::find_if(bases, shares_a_factor);
    if (overlap == bases.end()) {
      bases.push_back(as_perfect_power(next).base);
      continue;
    }
    Integer base = std::move(*overlap);
    bases.erase(overlap);
    const Integer common = NTL::GCD(base, next);
    divide_out(base, common);
    divide_out(next, common);
    waiting.insert(waiting.end(), {base, next, common});
  }
  std::sort(bases.begin(), bases.end());
  std::vector<Power> powers;
  powers.reserve(bases.size());
  Integer rest = n;
  for (const Integer& base : bases) powers.push_back({base, divide_out(rest, base)});
  return powers;
}

std::vector<Integer> remove_small_primes(Integer& n) {
  static const Integer primorial = from_gmp(mpz_class::primorial(kTrialDivisionLimit));
  Integer left = NTL::GCD(primorial % n, n);  // the product of those yet to be taken out
  std::vector<Integer> found;
  const auto take_out = [&](const Integer& prime) {
    found.insert(found.end(), divide_out(n, prime), prime);
  };
  for (long divisor = 2; divisor * divisor <= left; divisor += divisor == 2 ? 1 : 2) {
    if (NTL::divide(left, left, divisor)) take_out(Integer(divisor));
  }
  if (left > 1) take_out(left);
  return found;
}

int root_digits(const Integer& n) {
  return static_cast<int>(NTL::log(n) / std::numbers::ln10 / 2) + 1;
}

Integer product(std::span<const Integer> factors) {
  if (factors.size() <= 1) return factors.empty() ? Integer(1) : factors[0];
  const std::size_t half = factors.size() / 2;
  return product(factors.first(half)) * product(factors.subspan(half));
}

}  // namespace limbsmith
