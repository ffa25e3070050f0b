#pragma once

// The field GF(2)[x] / (x^8 + x^4 + x^3 + x + 1), which AES and Groestl share.

#include <array>
#include <bit>
#include <cstdint>

namespace limbsmith::cryptonight {

constexpr std::uint8_t field_product(unsigned a, unsigned b) {
  unsigned product = 0;
  for (; b != 0; b >>= 1) {
    if (b & 1) product ^= a;
    a = a << 1 ^ (a & 0x80 ? 0x11B : 0);
  }
  return static_cast<std::uint8_t>(product);
}

/// An affine map of each byte's inverse.
inline constexpr auto kSBox = [] {
  std::array<std::uint8_t, 255> powers{1};  // of the generator x + 1
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = field_product(powers[i - 1], 3);
  std::array<std::uint8_t, 256> box{};
  box.fill(0x63);
  for (std::size_t i = 0; i < powers.size(); ++i) {
    for (int turn = 0; turn < 5; ++turn) box[powers[i]] ^= std::rotl(powers[(255 - i) % 255], turn);
  }
  return box;
}();

/// For each byte, the word whose byte i is its S-box value times factors[i].
template <class Word>
constexpr std::array<Word, 256> column_table(const std::array<unsigned, sizeof(Word)>& factors) {
  std::array<Word, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::size_t i = 0; i < factors.size(); ++i) {
      table[byte] |= Word{field_product(kSBox[byte], factors[i])} << 8 * i;
    }
  }
  return table;
}

}  // namespace limbsmith::cryptonight
