// BLAKE-256, with 14 rounds and no salt.

#include "cryptonight/finalisers.hpp"
#include "support/parallel.hpp"

namespace limbsmith::cryptonight {
namespace {

using Chain = std::array<std::uint32_t, 8>;
using Words = std::array<std::uint32_t, 16>;

constexpr std::size_t kBlockBytes = 64;
constexpr int kBlakeRounds = 14;

/// SHA-256's.
constexpr Chain kStart{0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                       0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
constexpr Words kPi{0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344, 0xA4093822, 0x299F31D0,
                    0x082EFA98, 0xEC4E6C89, 0x452821E6, 0x38D01377, 0xBE5466CF, 0x34E90C6C,
                    0xC0AC29B7, 0xC97C50DD, 0x3F84D5B5, 0xB5470917};
/// Ten permutations of 0 to 15, one hexadecimal digit to an item, from the left.
constexpr std::array<std::uint64_t, 10> kSigma{
    0x0123456789ABCDEF, 0xEA489FD61C02B753, 0xB8C052FDAE367194, 0x7931DCBE265A40F8,
    0x905724AFE1BC683D, 0x2C6A0B834D75FE19, 0xC51FED4A0763928B, 0xDB7EC13950F4862A,
    0x6FE9B308C2D714A5, 0xA2847615FB9E3CD0};

void half_g(Words& v, const std::array<int, 4>& at, std::uint32_t input, int first, int second) {
  const auto [a, b, c, d] = at;
  v[a] += v[b] + input;
  v[d] = std::rotr(v[d] ^ v[a], first);
  v[c] += v[d];
  v[b] = std::rotr(v[b] ^ v[c], second);
}

void compress(Chain& chain, Words message, std::uint64_t bits_so_far) {
  for (std::uint32_t& word : message) word = __builtin_bswap32(word);
  Words v{};
  std::copy_n(kPi.begin(), 8, std::ranges::copy(chain, v.begin()).out);
  for (int i = 0; i < 4; ++i) v[12 + i] ^= static_cast<std::uint32_t>(bits_so_far >> i / 2 * 32);

  for (int round = 0; round < kBlakeRounds; ++round) {
    for (int g = 0; g < 8; ++g) {
      const int slope = g / 4;  // the columns, then the diagonals
      std::array<int, 4> at{};
      for (int row = 0; row < 4; ++row) at[row] = 4 * row + (g + slope * row) % 4;
      const std::uint64_t pair = kSigma[round % 10] >> (56 - 8 * g);
      const std::size_t left = pair >> 4 & 15;
      const std::size_t right = pair & 15;
      half_g(v, at, message[left] ^ kPi[right], 16, 12);
      half_g(v, at, message[right] ^ kPi[left], 8, 7);
    }
  }
  for (std::size_t i = 0; i < chain.size(); ++i) chain[i] ^= v[i] ^ v[i + 8];
}

}  // namespace

Digest blake_256(Bytes message) {
  const std::size_t size = message.size();
  auto blocks = padded(message, divide_up(size + 9, kBlockBytes) * kBlockBytes, 8 * size);
  blocks[blocks.size() - 9] |= 1;
  Chain chain = kStart;
  for (std::size_t at = 0; at < blocks.size(); at += kBlockBytes) {
    const std::size_t counted = at < size ? std::min(size, at + kBlockBytes) : 0;
    compress(chain, read_at<Words>(blocks, at), 8 * counted);
  }
  for (std::uint32_t& word : chain) word = __builtin_bswap32(word);
  return std::bit_cast<Digest>(chain);
}

}  // namespace limbsmith::cryptonight
