#include "ecm/curve_set.hpp"

#include <algorithm>

namespace limbsmith::ecm {

void CurveSet::add(std::uint64_t first, std::uint64_t count) {
  if (count == 0) return;
  Range joined{first, first + count};
  auto at = ranges_.begin();
  while (at != ranges_.end() && at->end < joined.first) ++at;
  for (; at != ranges_.end() && at->first <= joined.end; at = ranges_.erase(at)) {
    joined = {std::min(joined.first, at->first), std::max(joined.end, at->end)};
  }
  ranges_.insert(at, joined);
}

std::uint64_t CurveSet::count() const {
  std::uint64_t curves = 0;
  for (const auto [first, end] : ranges_) curves += end - first;
  return curves;
}

bool CurveSet::has_any(std::uint64_t first, std::uint64_t count) const {
  return std::ranges::any_of(
      ranges_, [&](const Range& own) { return own.first < first + count && first < own.end; });
}

CurveSet::Range CurveSet::first_gap(std::uint64_t end) const {
  auto next = ranges_.begin();
  const std::uint64_t first = next != ranges_.end() && next->first == 0 ? next++->end : 0;
  return {first, next != ranges_.end() ? next->first : end};
}

}  // namespace limbsmith::ecm
