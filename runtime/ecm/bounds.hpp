#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>

namespace limbsmith::ecm {

inline constexpr std::uint64_t kLargestB1 = 1'000'000'000'000;
inline constexpr std::uint64_t kLargestB2 = 1'000'000'000'000'000'000;

/// Stage 1 takes the prime powers in (b1_done, b1], and stage 2 the primes in (b2_start(), b2].
struct Bounds {
  std::uint64_t b1_done = 0;  ///< 0 for new curves
  std::uint64_t b1 = 0;
  std::uint64_t b2_min = 0;           ///< stage 2 may skip the primes below it
  std::optional<std::uint64_t> b2{};  ///< absent for libecm's default

  std::uint64_t b2_start() const { return std::max(b1 + 1, b2_min) - 1; }
  bool has_stage2() const { return !b2 || *b2 > b2_start(); }

  auto operator<=>(const Bounds&) const = default;  // NOLINT(modernize-use-nullptr): there is none
};

/// What a user may ask of stage 2, on either back end.
struct Stage2Limits {
  std::optional<std::uint64_t> most_bytes{};  ///< for all curves that run at once
  std::uint64_t fewest_blocks = 0;
};

}  // namespace limbsmith::ecm
