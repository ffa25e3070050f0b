#pragma once

#include <cstdint>

#include "cryptonight/phases.hpp"

namespace limbsmith::cryptonight {

inline constexpr std::uint32_t kWarpLanes = 32;

/// What the host tells each kernel of a batch.
struct LaunchShape {
  std::uint32_t hashes;
  std::uint32_t pad_blocks;
  std::uint32_t lanes;  ///< how many of each warp's lanes work
  Steps steps;
};

}  // namespace limbsmith::cryptonight
