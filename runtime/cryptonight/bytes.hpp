#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace limbsmith::cryptonight {

static_assert(std::endian::native == std::endian::little, "words are copied to and from bytes");

using Bytes = std::span<const std::uint8_t>;
using Digest = std::array<std::uint8_t, 32>;

template <class T>
Bytes bytes_of(const T& object) {
  return {reinterpret_cast<const std::uint8_t*>(&object), sizeof object};
}

/// The object whose bytes start at `offset`.
template <class T>
T read_at(Bytes bytes, std::size_t offset) {
  T object{};
  std::memcpy(&object, &bytes[offset], sizeof object);
  return object;
}

/// `message`, 0x80 and zeros, in `size` bytes whose last eight are `trailer`, big-endian.
inline std::vector<std::uint8_t> padded(Bytes message, std::size_t size, std::uint64_t trailer) {
  std::vector<std::uint8_t> result(size);
  *std::ranges::copy(message, result.begin()).out = 0x80;
  std::ranges::copy(bytes_of(trailer), result.rbegin());
  return result;
}

}  // namespace limbsmith::cryptonight
