#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "kernels/rho/walk.hpp"

namespace limbsmith::dlog {

struct StoredPoint {
  std::uint64_t fingerprint;
  Path path;
};

/// In place of a rank: the point is this process's own, or an earlier run's.
inline constexpr int kNoSender = -1;

/// A hash of a number's words that ignores leading zeros. State files rely on it.
std::uint64_t fingerprint(std::span<const std::uint32_t> words);

/// The distinguished points of one search, in bounded memory.
///
/// It keeps only the points whose fingerprint ends in `thinning` zero bits, and raises that number
/// whenever it is full. Walks that have met still show it, at a later point.
class PointTable {
 public:
  /// Counts its sender, and the index, also at the moment when that doubles.
  static constexpr std::size_t kBytesToAPoint = sizeof(StoredPoint) + 4 + 24;

  PointTable(std::size_t most_bytes, int thinning);

  /// The path of an earlier point with this fingerprint, if there is one; else keeps the point.
  std::optional<Path> insert(const StoredPoint& point, int sender = kNoSender);

  /// Of a point that it has.
  int sender_of(std::uint64_t fingerprint) { return senders_[cell(fingerprint) - 1]; }
  void forget(int sender);

  static bool admits(const StoredPoint& point, int thinning) {
    return std::countr_zero(point.fingerprint) >= thinning;
  }

  int thinning() const { return thinning_; }
  /// In the order of arrival, which only forget() and a rise in thinning() disturb.
  const std::deque<StoredPoint>& points() const { return points_; }

 private:
  /// Keeps the points that are admitted and not of this sender.
  void sift(std::optional<int> unwanted_sender);
  /// The cell that has this fingerprint, or the free one where it belongs.
  std::uint32_t& cell(std::uint64_t fingerprint);
  void rebuild_index(std::size_t cells);

  std::size_t capacity_;
  int thinning_;
  std::deque<StoredPoint> points_;
  std::deque<std::int32_t> senders_;  // of each point
  std::vector<std::uint32_t> index_;  // a position in points_ plus one, or zero
};

}  // namespace limbsmith::dlog
