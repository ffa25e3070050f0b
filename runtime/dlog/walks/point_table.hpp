#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "dlog/walks/walk.hpp"

namespace limbsmith::dlog {

struct StoredPoint {
  std::uint64_t fingerprint;
  Path path;
};

/// A hash of a number's words that ignores leading zeros. State files rely on it.
std::uint64_t fingerprint(std::span<const std::uint32_t> words);

/// The distinguished points of one search, in bounded memory.
///
/// It keeps only the points whose fingerprint ends in `thinning` zero bits, and raises that number
/// whenever it is full. Walks that have met still show it, at a later point.
class PointTable {
 public:
  /// Counts the index, also at the moment when that doubles.
  static constexpr std::size_t kBytesToAPoint = sizeof(StoredPoint) + 24;

  PointTable(std::size_t most_bytes, int thinning);

  /// The path of an earlier point with this fingerprint, if there is one; else keeps the point.
  std::optional<Path> insert(const StoredPoint& point);

  int thinning() const { return thinning_; }
  /// In the order of arrival, which only a rise in thinning() disturbs.
  const std::deque<StoredPoint>& points() const { return points_; }

 private:
  bool admits(const StoredPoint& point) const;
  /// The cell that has this fingerprint, or the free one where it belongs.
  std::uint32_t& cell(std::uint64_t fingerprint);
  void rebuild_index(std::size_t cells);

  std::size_t capacity_;
  int thinning_;
  std::deque<StoredPoint> points_;
  std::vector<std::uint32_t> index_;  // a position in points_ plus one, or zero
};

}  // namespace limbsmith::dlog
