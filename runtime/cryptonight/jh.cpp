// JH-256, with 42 rounds.
//
// The state stays grouped as E8 wants it. Byte i holds the nibbles e[i] and e[i + 128], where e[i]
// is made of the bits i, i + 256, i + 512 and i + 768.

#include "cryptonight/finalisers.hpp"
#include "support/parallel.hpp"

namespace limbsmith::cryptonight {
namespace {

/// Two nibbles to a byte, the earlier one on top.
template <std::size_t Size>
using Pairs = std::array<std::uint8_t, Size>;
using Grouped = Pairs<128>;

constexpr std::size_t kHalfStateBytes = 64;

constexpr unsigned s_box(unsigned which, unsigned nibble) {
  return (which ? 0x3C6D5719F204BAE8 : 0x904BDC3F1A26758E) >> (60 - 4 * nibble) & 15;
}

/// In GF(2)[x] / (x^4 + x + 1).
constexpr unsigned doubled(unsigned nibble) { return nibble << 1 ^ (nibble & 8 ? 0x13 : 0); }

/// The S-boxes and the linear map of one pair, by its two bits of the round constant.
constexpr auto kPairMap = [] {
  std::array<Pairs<256>, 4> map{};
  for (unsigned choice = 0; choice < 4; ++choice) {
    for (unsigned pair = 0; pair < 256; ++pair) {
      const unsigned a = s_box(choice >> 1, pair >> 4);
      const unsigned b = s_box(choice & 1, pair & 15) ^ doubled(a);
      map[choice][pair] = (a ^ doubled(b)) << 4 | b;
    }
  }
  return map;
}();

/// Together, the three shuffles make two neighbouring pairs trade their second nibbles, and send
/// one pair to each half.
template <std::size_t Size>
constexpr Pairs<Size> after_round(Pairs<Size> x, const Pairs<Size>& choices) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Size; ++i) x[i] = kPairMap[choices[i]][x[i]];
  Pairs<Size> next{};
  for (std::size_t i = 0; i < Size / 2; ++i) {
    next[i] = (x[2 * i] & 0xF0) | (x[2 * i + 1] & 0x0F);
    next[Size / 2 + i] = (x[2 * i + 1] & 0xF0) | (x[2 * i] & 0x0F);
  }
  return next;
}

/// Each round's constant, two bits to a byte. The first is the fraction of the root of 2.
constexpr auto kChoices = [] {
  constexpr std::array<std::uint64_t, 4> kRoot{0x6A09E667F3BCC908, 0xB2FB1366EA957D3E,
                                               0x3ADEC17512775099, 0xDA2F590B0667322A};
  Pairs<32> constant{};
  for (std::size_t i = 0; i < 32; ++i) constant[i] = kRoot[i / 8] >> (56 - i % 8 * 8) & 0xFF;
  std::array<Grouped, 42> choices{};
  for (Grouped& round : choices) {
    for (std::size_t i = 0; i < round.size(); ++i)
      round[i] = constant[i / 4] >> (6 - i % 4 * 2) & 3;
    constant = after_round(constant, {});
  }
  return choices;
}();

/// The block as it would lie in the state's second half. Two bits higher is the first half.
Grouped grouped(Bytes block) {
  const auto bit = [&](std::size_t index) { return block[index / 8] >> (7 - index % 8) & 1; };
  Grouped pairs{};
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = bit(i) << 5 | bit(i + 256) << 4 | bit(i + 128) << 1 | bit(i + 384);
  }
  return pairs;
}

Grouped compressed(Grouped state, const Grouped& block) {
  for (std::size_t i = 0; i < state.size(); ++i) state[i] ^= block[i] << 2;
  for (const Grouped& choices : kChoices) state = after_round(state, choices);
  for (std::size_t i = 0; i < state.size(); ++i) state[i] ^= block[i];
  return state;
}

}  // namespace

Digest jh_256(Bytes message) {
  // The state begins with the bytes 01 00: its bit 7, the top bit of pair 7.
  static const Grouped start = compressed({0, 0, 0, 0, 0, 0, 0, 0x80}, {});
  const std::size_t count = divide_up(message.size(), kHalfStateBytes) + 1;
  const auto blocks = padded(message, count * kHalfStateBytes, 8 * message.size());
  Grouped state = start;
  for (std::size_t at = 0; at < blocks.size(); at += kHalfStateBytes) {
    state = compressed(state, grouped(Bytes(blocks).subspan(at)));
  }
  Digest digest{};
  for (std::size_t i = 0; i < 256; ++i) {
    digest[i / 8] |= (state[i % 128] >> (i < 128 ? 4 : 0) & 1) << (7 - i % 8);
  }
  return digest;
}

}  // namespace limbsmith::cryptonight
