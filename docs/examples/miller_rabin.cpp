// Reads odd numbers above 3, and prints those that pass 20 rounds of the Miller-Rabin test.

#include <iostream>
#include <iterator>
#include <limbsmith/batch.hpp>
#include <random>

using Numbers = std::vector<mpz_class>;

// Those that are strong probable primes to a random base.
Numbers survivors(limbsmith::Batch& batch, const Numbers& ns, gmp_randclass& random) {
  Numbers bases;
  Numbers odd_parts;
  for (const mpz_class& n : ns) {
    bases.emplace_back(2 + random.get_z_range(n - 3));
    odd_parts.emplace_back(n >> mpz_scan1(n.get_mpz_t(), 1));
  }
  Numbers powers = batch.power(bases, odd_parts, ns);
  Numbers passed;
  for (std::size_t i = 0; i < ns.size(); ++i) {
    const mpz_class& n = ns[i];
    mpz_class& x = powers[i];
    const bool starts_at_one = x == 1;
    for (auto twos = mpz_scan1(n.get_mpz_t(), 1); twos > 1 && x != n - 1; --twos) x = x * x % n;
    if (starts_at_one || x == n - 1) passed.push_back(n);
  }
  return passed;
}

int main() {
  Numbers ns(std::istream_iterator<mpz_class>(std::cin), {});
  const auto is_bad = [](const mpz_class& n) { return n <= 3 || n % 2 == 0; };
  if (!std::cin.eof() || std::erase_if(ns, is_bad) > 0) {
    std::cerr << "give only odd numbers above 3\n";
    return 1;
  }
  limbsmith::Batch batch;
  gmp_randclass random(gmp_randinit_default);
  random.seed(std::random_device()());
  for (int round = 0; round < 20; ++round) ns = survivors(batch, ns, random);
  for (const mpz_class& n : ns) std::cout << n << '\n';
}
