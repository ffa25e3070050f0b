#pragma once

// CryptoNight's three passes over a scratchpad, for kernels and the CPU alike. Each does a range of
// its steps, so that it can be cut into short launches.
//
// A Core supplies a 16-byte Block with ^, and:
//   round(x, key), ten_rounds(x, keys)   whole AES rounds
//   mul_add(x, y, a)                     (a0 + hi, a1 + lo), for (hi, lo) = x0 y0 in 64-bit halves
//   low_word(x)                          the first four bytes

#include "kernels/formula.hpp"

namespace limbsmith::cryptonight {

inline constexpr int kRowBlocks = 8;
inline constexpr int kRounds = 10;

/// What the passes know of one hash beside its scratchpad.
template <class Block>
struct Registers {
  Block fill_keys[kRounds];
  Block fold_keys[kRounds];
  Block fill_text[kRowBlocks];
  Block fold_text[kRowBlocks];
  Block a;
  Block b;
};

/// Steps from `first` up to, but not including, `last`.
struct Steps {
  std::uint32_t first;
  std::uint32_t last;
};

/// Writes rows of the scratchpad. Columns are independent: this does `Columns` of them, from the
/// one that `text` and `pad` point to.
template <int Columns, class Core, class Block>
LIMBSMITH_FORMULA void fill(const Core& core, const Block (&keys)[kRounds], Block* text, Block* pad,
                            Steps rows) {
  LIMBSMITH_UNROLL_IF(false, 1)
  for (std::uint32_t row = rows.first; row < rows.last; ++row) {
    for (int column = 0; column < Columns; ++column) {
      text[column] = core.ten_rounds(text[column], keys);
      pad[row * kRowBlocks + column] = text[column];
    }
  }
}

/// Absorbs rows of the scratchpad into the text, in columns as fill() does.
template <int Columns, class Core, class Block>
LIMBSMITH_FORMULA void fold(const Core& core, const Block (&keys)[kRounds], Block* text,
                            const Block* pad, Steps rows) {
  LIMBSMITH_UNROLL_IF(false, 1)
  for (std::uint32_t row = rows.first; row < rows.last; ++row) {
    for (int column = 0; column < Columns; ++column) {
      text[column] = core.ten_rounds(text[column] ^ pad[row * kRowBlocks + column], keys);
    }
  }
}

/// Each iteration makes two dependent read-modify-writes, possibly of the same block.
/// `pad` has `blocks` blocks, a power of two, behind load(index) and store(index, block).
/// Each store is to the index last loaded.
template <class Core, class Block, class Pad>
LIMBSMITH_FORMULA void mix(const Core& core, Registers<Block>& registers, Pad& pad,
                           std::uint32_t blocks, Steps iterations) {
  const auto index_of = [&](const Block& x) { return core.low_word(x) / 16 & (blocks - 1); };
  Block a = registers.a;
  Block b = registers.b;
  LIMBSMITH_UNROLL_IF(false, 1)
  for (std::uint32_t i = iterations.first; i < iterations.last; ++i) {
    const Block c = core.round(pad.load(index_of(a)), a);
    pad.store(index_of(a), b ^ c);
    const Block d = pad.load(index_of(c));
    a = core.mul_add(c, d, a);
    pad.store(index_of(c), a);
    a = a ^ d;
    b = c;
  }
  registers.a = a;
  registers.b = b;
}

}  // namespace limbsmith::cryptonight
