#include "cryptonight/keccak.hpp"

#include <bit>
#include <utility>

namespace limbsmith::cryptonight {
namespace {

constexpr std::size_t kRateBytes = 136;

/// Bit 2^j - 1 of each is the next output of the shift register x^8 + x^6 + x^5 + x^4 + 1.
constexpr auto kRoundConstants = [] {
  std::array<std::uint64_t, 24> constants{};
  unsigned shift_register = 1;
  for (std::uint64_t& constant : constants) {
    for (int j = 0; j < 7; ++j) {
      constant |= std::uint64_t{shift_register & 1} << ((1 << j) - 1);
      shift_register = shift_register << 1 ^ (shift_register & 0x80 ? 0x171 : 0);
    }
  }
  return constants;
}();

/// Lane x + 5y turns by the triangular numbers, along the orbit of (x, y) -> (y, 2x + 3y).
constexpr auto kTurns = [] {
  std::array<int, 25> turns{};
  for (int step = 1, x = 1, y = 0; step < 25; ++step) {
    turns[x + 5 * y] = step * (step + 1) / 2 % 64;
    x = std::exchange(y, (2 * x + 3 * y) % 5);
  }
  return turns;
}();

void add_bytes(State& state, std::size_t offset, Bytes bytes) {
  auto* target = reinterpret_cast<std::uint8_t*>(state.data()) + offset;
  for (const std::uint8_t byte : bytes) *target++ ^= byte;
}

}  // namespace

// The loops are unrolled so that every index and turn is a constant.
void permute(State& state) {
  for (const std::uint64_t constant : kRoundConstants) {
    std::array<std::uint64_t, 5> parity{};
#pragma GCC unroll 25
    for (int i = 0; i < 25; ++i) parity[i % 5] ^= state[i];
    State moved{};
#pragma GCC unroll 25
    for (int i = 0; i < 25; ++i) {
      const int x = i % 5;
      const int y = i / 5;
      const std::uint64_t theta = parity[(x + 4) % 5] ^ std::rotl(parity[(x + 1) % 5], 1);
      moved[y + 5 * ((2 * x + 3 * y) % 5)] = std::rotl(state[i] ^ theta, kTurns[i]);
    }
#pragma GCC unroll 25
    for (int i = 0; i < 25; ++i) {
      const int row = i - i % 5;
      state[i] = moved[i] ^ (~moved[row + (i + 1) % 5] & moved[row + (i + 2) % 5]);
    }
    state[0] ^= constant;
  }
}

void Sponge::absorb(Bytes piece) {
  while (!piece.empty()) {
    const std::size_t size = std::min(piece.size(), kRateBytes - filled_);
    if (size == kRateBytes) {
      for (std::size_t i = 0; i < size / 8; ++i) state_[i] ^= read_at<std::uint64_t>(piece, 8 * i);
    } else {
      add_bytes(state_, filled_, piece.first(size));
    }
    piece = piece.subspan(size);
    filled_ = (filled_ + size) % kRateBytes;
    if (filled_ == 0) permute(state_);
  }
}

State Sponge::finish() const {
  State state = state_;
  add_bytes(state, filled_, bytes_of(std::uint8_t{0x01}));
  add_bytes(state, kRateBytes - 1, bytes_of(std::uint8_t{0x80}));
  permute(state);
  return state;
}

State absorbed(Bytes input) {
  Sponge sponge;
  sponge.absorb(input);
  return sponge.finish();
}

}  // namespace limbsmith::cryptonight
