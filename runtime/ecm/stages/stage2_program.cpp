#include "ecm/stages/stage2_program.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "ecm/stages/assembler.hpp"
#include "numbers/primes.hpp"

namespace limbsmith::ecm {
namespace {

constexpr Point work_point(Cell index) {
  return {kNamedCells + 2 * index, kNamedCells + 2 * index + 1};
}

constexpr Point kQ = kLow;
constexpr Point kStridePoint = work_point(0);
constexpr Point kSixfold = work_point(1);
constexpr Point kSpare = work_point(2);
constexpr std::array kRecent{work_point(3), work_point(4), work_point(5)};
constexpr Cell kCommonZ = work_point(6).x;
constexpr Cell kLaterZs = work_point(6).z;
constexpr Cell kTables = kNamedCells + Stage2Layout::kWorkCells;
static_assert(kLaterZs < kTables);

/// Multiplies each x by kCommonZ and the other points' z. Then kLaterZs is the product of all z,
/// and kCommonZ, which has gained that factor, is the z of every point. Needs two points or more.
void share_z(Assembler& out, std::span<const Point> points) {
  for (const Point& point : points) {
    out.scale(point.x, kCommonZ);
    out.scale(kCommonZ, point.z);
  }
  Cell later = points.back().z;
  for (std::size_t i = points.size() - 1; i-- > 0; later = kLaterZs) {
    out.scale(points[i].x, later);
    out.multiply(kLaterZs, {later}, {points[i].z});
  }
  out.scale(kProduct, kLaterZs);  // a point at infinity is a find too
}

Point giant_point(const Stage2Layout& layout, std::uint64_t index) {
  const auto x = static_cast<Cell>(kTables + layout.babies + 2 * index);
  return {x, x + 1};
}

}  // namespace

Stage2Program::Stage2Program(const Stage2Layout& layout)
    : layout_(layout), baby_cells_(layout.reach + 1) {
  Cell next = kTables;
  for (std::uint64_t j = 1; j <= layout.reach; ++j) {
    if (std::gcd(j, layout.stride) == 1) baby_cells_[j] = next++;
  }
}

std::vector<Product> Stage2Program::prologue() const {
  const auto baby = [&](std::uint64_t j) {
    return Point{baby_cells_[j], baby_cells_[j] + layout_.babies};
  };
  const std::uint64_t stride = layout_.stride;
  Assembler out;
  out.ladder(kStridePoint, kSpare, kQ, stride);
  out.scale(kProduct, kStridePoint.z);  // for the primes of the stride

  // Up to the stride, j goes in steps of 6, through ..., -5, 1, 7, ... and ..., -1, 5, 11, ...
  constexpr Point kFivefold = kSpare;
  out.ladder(kFivefold, kSixfold, kQ, 5);
  out.copy(baby(1), kQ);
  for (const std::uint64_t first : {1, 5}) {
    Point before = first == 1 ? kFivefold : kQ;
    Point point = first == 1 ? kQ : kFivefold;
    for (std::uint64_t j = first + 6; j <= std::min(stride, layout_.reach); j += 6) {
      const Point next = baby_cells_[j] != 0 ? baby(j) : kRecent.at(j / 6 % kRecent.size());
      out.add(next, point, kSixfold, before);
      before = std::exchange(point, next);
    }
  }

  std::vector<Point> babies;
  for (std::uint64_t j = 1; j <= layout_.reach; ++j) {
    if (baby_cells_[j] == 0) continue;
    babies.push_back(baby(j));
    if (j < stride) continue;
    const std::uint64_t before = j > 2 * stride ? j - 2 * stride : 2 * stride - j;
    out.add(baby(j), baby(j - stride), kStridePoint, baby(before));
  }
  out.multiply(kCommonZ, {kQ.z}, {kQ.z});
  share_z(out, babies);
  return out.take();
}

Stage2Block Stage2Program::block(std::uint64_t start, std::uint64_t b2) const {
  const std::uint64_t stride = layout_.stride;
  start = std::max(start, layout_.reach);
  if (start >= b2) return {b2, {}, {}};

  const auto nearest_giant = [&](std::uint64_t number) { return (number + stride / 2) / stride; };
  const std::uint64_t first = nearest_giant(start + 1);
  const std::uint64_t end = std::min(b2, (first + layout_.giants) * stride - stride / 2 - 1);
  std::vector<Point> giants;
  while (giants.size() < 2 || first + giants.size() <= nearest_giant(end)) {
    giants.push_back(giant_point(layout_, giants.size()));
  }

  Assembler out;
  out.ladder(giants[0], giants[1], kStridePoint, first);
  for (std::size_t i = 2; i < giants.size(); ++i) {
    out.add(giants[i], giants[i - 1], kStridePoint, giants[i - 2]);
  }
  share_z(out, giants);
  for (Cell i = 0; i < layout_.babies; ++i) out.scale(kTables + i, kLaterZs);
  return {end, out.take(), pair_primes(start, end, first)};
}

std::vector<Pair> Stage2Program::pair_primes(std::uint64_t start, std::uint64_t end,
                                             std::uint64_t first_giant) const {
  const std::uint64_t stride = layout_.stride;
  std::vector<std::uint32_t> primes;  // less `start`
  std::vector<bool> waiting(end - start + 1);
  for (PrimesAbove prime(start); *prime <= end; ++prime) {
    primes.push_back(*prime - start);
    waiting[primes.back()] = true;
  }

  // Each prime takes the nearest free partner above it, or else goes alone to its nearest giant.
  std::vector<std::vector<Cell>> babies_by_giant(layout_.giants);
  for (const std::uint32_t offset : primes) {
    if (!waiting[offset]) continue;
    const std::uint64_t prime = start + offset;
    std::uint64_t centre = (prime + stride / 2) / stride * stride;
    for (std::uint64_t j = stride - prime % stride; j <= layout_.reach; j += stride) {
      const std::uint64_t partner = offset + 2 * j;
      if (partner >= waiting.size()) break;
      if (!waiting[partner]) continue;
      waiting[partner] = false;
      centre = prime + j;
      break;
    }
    const Cell baby = baby_cells_[std::max(centre, prime) - std::min(centre, prime)];
    babies_by_giant[centre / stride - first_giant].push_back(baby);
  }

  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < babies_by_giant.size(); ++i) {
    for (const Cell baby : babies_by_giant[i]) pairs.push_back({giant_point(layout_, i).x, baby});
  }
  return pairs;
}

}  // namespace limbsmith::ecm
