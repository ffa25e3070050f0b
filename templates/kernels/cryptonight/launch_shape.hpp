#pragma once

#include <cstdint>

#include "kernels/cryptonight/phases.hpp"

namespace limbsmith::cryptonight {

inline constexpr std::uint32_t kWarpLanes = 32;
/// In the mix, two lanes share a hash, so that together they move whole 32-byte sectors.
inline constexpr std::uint32_t kChainLanes = 2;

/// What the host tells each kernel of a batch.
struct LaunchShape {
  std::uint32_t hashes;
  std::uint32_t pad_blocks;
  std::uint32_t warp_chains;  ///< hashes to a warp, in the mix
  Steps steps;
};

}  // namespace limbsmith::cryptonight
