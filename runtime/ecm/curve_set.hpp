#pragma once

#include <cstdint>
#include <vector>

namespace limbsmith::ecm {

/// Some of a job's curves, by their numbers.
class CurveSet {
 public:
  struct Range {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
  };

  void add(std::uint64_t first, std::uint64_t count);

  std::uint64_t count() const;
  bool has_any(std::uint64_t first, std::uint64_t count) const;
  /// The lowest adjacent curves below `end` that it lacks. Empty if it has them all.
  Range first_gap(std::uint64_t end) const;
  /// Ascending, with a gap between any two.
  const std::vector<Range>& ranges() const { return ranges_; }

 private:
  std::vector<Range> ranges_;
};

}  // namespace limbsmith::ecm
