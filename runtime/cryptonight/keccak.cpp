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

/// It finishes a row at a time, so that few lanes are live, and is unrolled so that every index
/// and turn is a constant.
void apply_round(State& __restrict to, const State& __restrict from, std::uint64_t constant) {
  std::array<std::uint64_t, 5> parity{};
#pragma GCC unroll 25
  for (int i = 0; i < 25; ++i) parity[i % 5] ^= from[i];
#pragma GCC unroll 5
  for (int y = 0; y < 5; ++y) {
    std::array<std::uint64_t, 5> row{};
#pragma GCC unroll 5
    for (int x = 0; x < 5; ++x) {
      const int column = (x + 3 * y) % 5;  // lane (x, y) comes from (column, x)
      const std::uint64_t theta = parity[(column + 4) % 5] ^ std::rotl(parity[(column + 1) % 5], 1);
      row[x] = std::rotl(from[column + 5 * x] ^ theta, kTurns[column + 5 * x]);
    }
#pragma GCC unroll 5
    for (int x = 0; x < 5; ++x) to[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
  }
  to[0] ^= constant;
}

}  // namespace

void permute(State& state) {
  State other{};
  for (std::size_t i = 0; i < kRoundConstants.size(); i += 2) {
    apply_round(other, state, kRoundConstants[i]);
    apply_round(state, other, kRoundConstants[i + 1]);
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
