#include "numbers/factors.hpp"

#include <algorithm>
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

std::vector<Integer> remove_small_primes(Integer& n, std::uint64_t limit) {
  std::vector<Integer> found;
  primesieve::iterator primes(0, limit);
  for (auto prime = primes.next_prime(); prime <= limit && n > 1; prime = primes.next_prime()) {
    if (!NTL::divide(n, static_cast<long>(prime))) continue;
    const Integer factor = to_integer(prime);
    found.insert(found.end(), divide_out(n, factor), factor);
  }
  return found;
}

Integer product(std::span<const Integer> factors) {
  if (factors.size() <= 1) return factors.empty() ? Integer(1) : factors[0];
  const std::size_t half = factors.size() / 2;
  return product(factors.first(half)) * product(factors.subspan(half));
}

}  // namespace limbsmith
