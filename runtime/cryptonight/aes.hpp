#pragma once

// AES on the CPU: the key schedule, and the cores that phases.hpp runs on.

#include <cstdint>

#include "cryptonight/aes_field.hpp"
#include "cryptonight/bytes.hpp"
#include "kernels/cryptonight/phases.hpp"

namespace limbsmith::cryptonight {

/// Four columns, with row r in byte r, in a vector register.
using Block = std::uint32_t __attribute__((vector_size(16)));
using RoundKeys = Block[kRounds];

/// The first ten round keys of AES-256, from 32 bytes.
void expand_key(RoundKeys& keys, Bytes key);

enum class AesUnit { kTables, kInstructions };

/// AES-NI if this processor has it.
AesUnit best_aes_unit();

template <AesUnit Unit>
struct CpuCore {
  static Block round(Block x, Block key) {
#ifdef __x86_64__
    if constexpr (Unit == AesUnit::kInstructions) {
      // Unlike the intrinsic, this needs no compiler option that would bind the other code too.
      asm("aesenc %1, %0" : "+x"(x) : "x"(key));
      return x;
    }
#endif
    static constexpr auto kTable = column_table<std::uint32_t>({2, 1, 1, 3});
    const auto column = [](std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
      return kTable[a & 0xFF] ^ std::rotl(kTable[b >> 8 & 0xFF], 8) ^
             std::rotl(kTable[c >> 16 & 0xFF], 16) ^ std::rotl(kTable[d >> 24], 24);
    };
    const Block mixed{column(x[0], x[1], x[2], x[3]), column(x[1], x[2], x[3], x[0]),
                      column(x[2], x[3], x[0], x[1]), column(x[3], x[0], x[1], x[2])};
    return mixed ^ key;
  }

  static Block ten_rounds(Block x, const RoundKeys& keys) {
#pragma GCC unroll 10
    for (const Block& key : keys) x = round(x, key);
    return x;
  }

  static Block mul_add(Block x, Block y, Block a) {
    using Halves = std::uint64_t __attribute__((vector_size(16)));
    const auto product = __uint128_t{std::bit_cast<Halves>(x)[0]} * std::bit_cast<Halves>(y)[0];
    const Halves swapped{static_cast<std::uint64_t>(product >> 64),
                         static_cast<std::uint64_t>(product)};
    return std::bit_cast<Block>(std::bit_cast<Halves>(a) + swapped);
  }

  static std::uint32_t low_word(Block x) { return x[0]; }
};

/// Calls `work` with the core of that unit.
template <class Work>
auto with_core(AesUnit unit, const Work& work) {
  return unit == AesUnit::kInstructions ? work(CpuCore<AesUnit::kInstructions>{})
                                        : work(CpuCore<AesUnit::kTables>{});
}

/// Takes each block through the ten rounds, `repeats` times over.
void repeat_ten_rounds(AesUnit unit, std::span<Block> blocks, const RoundKeys& keys, long repeats);

}  // namespace limbsmith::cryptonight
