#pragma once

#include <array>
#include <cstdint>

#include "cryptonight/bytes.hpp"

namespace limbsmith::cryptonight {

/// Keccak's 200 bytes. After an input is absorbed, the first 32 are its Keccak-256.
using State = std::array<std::uint64_t, 25>;

/// Keccak-f[1600].
void permute(State& state);

/// Absorbs an input of any length, piece by piece, at a rate of 136 bytes.
class Sponge {
 public:
  void absorb(Bytes piece);
  /// The state after Keccak's original padding, which is not SHA-3's.
  State finish() const;

 private:
  State state_{};
  std::size_t filled_ = 0;
};

State absorbed(Bytes input);

}  // namespace limbsmith::cryptonight
