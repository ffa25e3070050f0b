#pragma once

// What the host passes to CryptoNight's kernels.

#include "kernels/cryptonight/phases.hpp"
#include "kernels/formula.hpp"

namespace limbsmith::cryptonight {

inline constexpr std::uint32_t kWarpLanes = 32;
/// In the mix, two lanes share a hash, so that together they move whole 32-byte sectors.
inline constexpr std::uint32_t kChainLanes = 2;

template <class Block>
struct PassArgs {
  Registers<Block>* registers;
  Block* pads;
  std::uint32_t hashes;
  std::uint32_t pad_blocks;
  std::uint32_t warp_chains;  ///< hashes to a warp, in the mix
  Steps steps;
};

/// For a block routine's kernel, which replaces each x by operation(x, y), `repeats` times over.
template <class Block, class Operand>
struct BlockChainArgs {
  Block* xs;
  const Operand* ys;
  int repeats;
};

}  // namespace limbsmith::cryptonight
