#include "dlog/walks/point_table.hpp"

#include <algorithm>

namespace limbsmith::dlog {
namespace {

constexpr std::size_t kFewestPoints = 16;
constexpr std::size_t kMostPoints = std::size_t{1} << 31;

std::uint64_t mixed(std::uint64_t x) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  x *= kGoldenRatio;
  return x ^ x >> 32;
}

}  // namespace

std::uint64_t fingerprint(std::span<const std::uint32_t> words) {
  std::uint64_t hash = 0;
  for (std::size_t i = words.size(); i-- > 0;) hash = mixed(hash + words[i]);
  return mixed(mixed(hash));
}

PointTable::PointTable(std::size_t most_bytes, int thinning)
    : capacity_(std::clamp(most_bytes / kBytesToAPoint, kFewestPoints, kMostPoints)),
      thinning_(thinning),
      index_(2 * kFewestPoints) {}

std::optional<Path> PointTable::insert(const StoredPoint& point, int sender) {
  if (!admits(point, thinning_)) return std::nullopt;
  std::uint32_t& position = cell(point.fingerprint);
  if (position != 0) return points_[position - 1].path;
  points_.push_back(point);
  senders_.push_back(sender);
  position = points_.size();
  if (points_.size() < capacity_) {
    if (2 * points_.size() > index_.size()) rebuild_index(2 * index_.size());
    return std::nullopt;
  }
  while (points_.size() >= capacity_) {
    ++thinning_;
    sift(std::nullopt);
  }
  rebuild_index(index_.size());
  return std::nullopt;
}

void PointTable::forget(int sender) {
  sift(sender);
  rebuild_index(index_.size());
}

void PointTable::sift(std::optional<int> unwanted_sender) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    if (!admits(points_[i], thinning_) || senders_[i] == unwanted_sender) continue;
    points_[kept] = points_[i];
    senders_[kept++] = senders_[i];
  }
  points_.resize(kept);
  senders_.resize(kept);
}

std::uint32_t& PointTable::cell(std::uint64_t fingerprint) {
  for (std::size_t at = mixed(fingerprint) >> 24;; ++at) {
    std::uint32_t& position = index_[at & (index_.size() - 1)];
    if (position == 0 || points_[position - 1].fingerprint == fingerprint) return position;
  }
}

void PointTable::rebuild_index(std::size_t cells) {
  index_.assign(cells, 0);
  std::uint32_t position = 0;
  for (const StoredPoint& point : points_) cell(point.fingerprint) = ++position;
}

}  // namespace limbsmith::dlog
