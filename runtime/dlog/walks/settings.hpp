#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "support/stopwatch.hpp"

namespace limbsmith::cluster {
class Coordinator;
}

namespace limbsmith::dlog {

class State;

struct SearchSettings {
  std::size_t memory = std::size_t{1} << 30;  ///< for all tables of distinguished points
  State* state = nullptr;
  cluster::Coordinator* coordinator = nullptr;  ///< whose ranks share the work
  std::size_t buffer_points = 1 << 17;
  /// Below this, the gaps between launches would count. At 0, no count of steps follows the clock.
  double shortest_launch_seconds = 5e-4;
  /// A rank gets no less of a search, or it would mostly wait for messages or walk on in vain.
  double least_seconds_to_a_rank = 0.05;

  // Tests and benchmarks may fix what is otherwise derived from the costs.
  std::optional<std::size_t> walks{};  ///< to a search, in whole groups
  std::optional<double> rarity{};
};

/// The time between saves doubles, from a twentieth of the longest.
class SaveTimer {
 public:
  static constexpr double kLongestSeconds = 20;

  explicit SaveTimer(double longest = kLongestSeconds) : longest_(longest) {}

  bool due() const { return since_save_.seconds() > seconds_; }

  void restart() {
    since_save_ = {};
    seconds_ = std::min(2 * seconds_, longest_);
  }

 private:
  double longest_;
  double seconds_ = longest_ / 20;
  Stopwatch since_save_;
};

}  // namespace limbsmith::dlog
