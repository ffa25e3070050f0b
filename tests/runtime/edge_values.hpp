#pragma once

// Numbers that stress carries.

#include <array>
#include <vector>

#include "numbers/integer.hpp"

namespace limbsmith::test {

inline constexpr std::array<std::uint32_t, 8> kEdgeWords{
    0, 1, 2, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFF};

inline Integer patterned(int words, Random& random) {
  std::vector<std::uint32_t> pattern(words);
  for (std::uint32_t& word : pattern) word = kEdgeWords[random() % kEdgeWords.size()];
  return from_words(pattern);
}

/// Below `top`, from the primes just below 2^30 that the strategy rns would otherwise take.
inline Integer product_of_base_primes(const Integer& top) {
  Integer product(1);
  for (long p = (1L << 30) - 1; product * p < top; p -= 2) {
    if (NTL::ProbPrime(p) != 0) product *= p;
  }
  return product;
}

/// Odd moduli from 3 up to just under 2^bits.
inline std::vector<Integer> edge_moduli(long bits, Random& random) {
  const Integer top = NTL::power2_ZZ(bits);
  std::vector<Integer> moduli{Integer(3), top - 1, top - 189, top / 2, (top >> 29) + 2};
  moduli.push_back(random_below(top, random));
  if (bits > kWordBits) moduli.push_back(product_of_base_primes(top));
  for (int i = 0; i < 4; ++i) moduli.push_back(patterned(words_for(bits), random) % top | top / 2);
  for (Integer& modulus : moduli) NTL::SetBit(modulus, 0);
  return moduli;
}

/// Values below `bound`, which is n or 2n.
inline std::vector<Integer> edge_operands(const Integer& n, const Integer& bound, Random& random) {
  const int words = words_for(NTL::NumBits(bound));
  const Integer one = NTL::power2_ZZ(long{kWordBits} * words) % n;
  std::vector<Integer> operands{Integer(0), Integer(1), n - 1, n, bound - 1, one, n - one};
  for (int i = 0; i < 12; ++i) operands.push_back(patterned(words, random));
  for (int i = 0; i < 4; ++i) operands.push_back(random_below(bound, random));
  for (Integer& operand : operands) operand %= bound;
  return operands;
}

}  // namespace limbsmith::test
