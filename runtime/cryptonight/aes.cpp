#include "cryptonight/aes.hpp"

namespace limbsmith::cryptonight {
namespace {

std::uint32_t substituted(std::uint32_t word) {
  auto bytes = std::bit_cast<std::array<std::uint8_t, 4>>(word);
  for (std::uint8_t& byte : bytes) byte = kSBox[byte];
  return std::bit_cast<std::uint32_t>(bytes);
}

}  // namespace

void expand_key(RoundKeys& keys, Bytes key) {
  std::array<std::uint32_t, sizeof keys / 4> words{};
  std::memcpy(words.data(), key.data(), 32);
  for (std::size_t i = 8; i < words.size(); ++i) {
    std::uint32_t last = words[i - 1];
    if (i % 4 == 0) last = substituted(last);
    if (i % 8 == 0) last = std::rotr(last, 8) ^ 1U << (i / 8 - 1);
    words[i] = words[i - 8] ^ last;
  }
  std::memcpy(keys, words.data(), sizeof keys);
}

AesUnit best_aes_unit() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("aes")) return AesUnit::kInstructions;
#endif
  return AesUnit::kTables;
}

void repeat_ten_rounds(AesUnit unit, std::span<Block> blocks, const RoundKeys& keys, long repeats) {
  with_core(unit, [&](auto core) {
    for (long i = 0; i < repeats; ++i) {
      for (Block& block : blocks) block = core.ten_rounds(block, keys);
    }
  });
}

}  // namespace limbsmith::cryptonight
