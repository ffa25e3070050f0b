// Skein 1.3, with a 512-bit state and a 256-bit result.

#include "cryptonight/finalisers.hpp"

namespace limbsmith::cryptonight {
namespace {

using EightWords = std::array<std::uint64_t, 8>;

enum class KernelCost : std::uint64_t { kConfiguration = 4, kMessage = 48, kOutput = 63 };

constexpr std::size_t kThreefishRounds = 72;
constexpr std::uint64_t kKeyParity = 0x1BD11BDAA9FC1A22;
constexpr std::uint64_t kFirstBlock = std::uint64_t{1} << 62;
constexpr std::uint64_t kLastBlock = std::uint64_t{1} << 63;
constexpr int kMixTurns[8][4] = {{46, 36, 19, 37}, {33, 27, 14, 42}, {17, 49, 36, 39},
                                 {44, 9, 54, 56},  {39, 30, 34, 24}, {13, 50, 10, 17},
                                 {25, 29, 39, 43}, {8, 35, 56, 22}};

EightWords threefish(const EightWords& key, std::uint64_t position, std::uint64_t flags,
                     EightWords x) {
  std::array<std::uint64_t, 9> keys{};
  std::ranges::copy(key, keys.begin());
  keys.back() = kKeyParity;
  for (const std::uint64_t word : key) keys.back() ^= word;
  const std::array tweaks{position, flags, position ^ flags};
  const auto add_subkey = [&](std::size_t number) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += keys[(number + i) % 9];
    x[5] += tweaks[number % 3];
    x[6] += tweaks[(number + 1) % 3];
    x[7] += number;
  };

  for (std::size_t round = 0; round < kThreefishRounds; ++round) {
    if (round % 4 == 0) add_subkey(round / 4);
    for (std::size_t pair = 0; pair < 4; ++pair) {
      x[2 * pair] += x[2 * pair + 1];
      x[2 * pair + 1] = std::rotl(x[2 * pair + 1], kMixTurns[round % 8][pair]) ^ x[2 * pair];
    }
    x = {x[2], x[1], x[4], x[7], x[6], x[5], x[0], x[3]};
  }
  add_subkey(kThreefishRounds / 4);
  return x;
}

/// Skein's "unique block iteration". Even empty data makes one block.
EightWords chained(EightWords chain, Bytes data, KernelCost cost) {
  std::size_t done = 0;
  do {
    const Bytes piece = data.subspan(done, std::min(sizeof(EightWords), data.size() - done));
    std::array<std::uint8_t, sizeof(EightWords)> bytes{};
    std::ranges::copy(piece, bytes.begin());
    const auto block = std::bit_cast<EightWords>(bytes);
    std::uint64_t flags = static_cast<std::uint64_t>(cost) << 56 | (done == 0 ? kFirstBlock : 0);
    done += piece.size();
    if (done == data.size()) flags |= kLastBlock;
    chain = threefish(chain, done, flags, block);
    for (std::size_t i = 0; i < chain.size(); ++i) chain[i] ^= block[i];
  } while (done < data.size());
  return chain;
}

}  // namespace

Digest skein_512_256(Bytes message) {
  // The schema, its version, and the result's 256 bits.
  constexpr std::array<std::uint8_t, 32> kConfiguration{'S', 'H', 'A', '3', 1, 0, 0, 0, 0, 1};
  static const EightWords start = chained({}, kConfiguration, KernelCost::kConfiguration);
  const EightWords chain = chained(start, message, KernelCost::kMessage);
  return read_at<Digest>(bytes_of(chained(chain, bytes_of(std::uint64_t{0}), KernelCost::kOutput)),
                         0);
}

}  // namespace limbsmith::cryptonight
