#pragma once

// What the host passes to a routine's kernel.

#include "kernels/formula.hpp"

namespace limbsmith {

/// Replaces each x by operation(x, y), `repeats` times over.
struct ChainArgs {
  std::uint32_t* xs;
  const std::uint32_t* ys;
  std::uint32_t word;  ///< mont_mul_word's operand
  int repeats;
};

}  // namespace limbsmith
