#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kernels/cryptonight/phases.hpp"

namespace limbsmith::cryptonight {

struct Variant {
  std::string_view name;
  std::uint32_t pad_blocks;  ///< of 16 bytes; a power of two
  std::uint32_t iterations;

  std::size_t pad_bytes() const { return std::size_t{16} * pad_blocks; }
  std::uint32_t rows() const { return pad_blocks / kRowBlocks; }
};

inline constexpr Variant kFull{"cryptonight", 1U << 17, 1U << 19};
inline constexpr Variant kLite{"cryptonight-lite", 1U << 16, 1U << 18};

}  // namespace limbsmith::cryptonight
