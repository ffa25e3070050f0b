#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dlog/walks/plan.hpp"

namespace limbsmith::dlog {

/// Numbers the multisets of up to `depth` multipliers, smaller ones first. Row 0 is the empty one.
struct Multisets {
  /// Throws Error unless `depth` is from 1 to kMostDepth.
  explicit Multisets(int depth);

  /// How many have up to `depth` multipliers.
  static std::size_t count(int depth);

  struct Origin {
    std::uint32_t parent;
    std::uint32_t multiplier;
  };

  int depth;
  std::vector<Origin> origins;            ///< an earlier row that each row has one more than
  std::vector<std::uint32_t> successors;  ///< see Walk::advance
};

/// The contents of a search's Tables, for a field with this many 32-bit words.
struct TableData {
  TableData(const Plan& plan, const Multisets& multisets, std::size_t words);

  /// An expansion has one word more than a value, and is padded to whole 16-byte loads.
  static constexpr std::size_t expansion_stride(std::size_t words) { return words / 4 * 4 + 4; }

  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> products;
  std::vector<std::uint32_t> expansions;
  std::uint32_t threshold;
};

}  // namespace limbsmith::dlog
