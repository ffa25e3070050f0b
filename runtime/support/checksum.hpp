#pragma once

#include <NTL/ZZ.h>

#include <cstdint>
#include <string_view>

namespace limbsmith {

/// The bytes as a little-endian number, plus their count, modulo a prime. State files rely on it.
inline std::int64_t checksum_of_bytes(std::string_view bytes) {
  constexpr long kPrime = (1L << 59) - 55;
  const auto size = static_cast<long>(bytes.size());
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  return (NTL::ZZFromBytes(data, size) + size) % kPrime;
}

}  // namespace limbsmith
