#pragma once

#include <cstddef>

#include "dlog/walks/plan.hpp"
#include "dlog/walks/settings.hpp"
#include "gpu/device_selector.hpp"

namespace limbsmith::dlog {

/// Rough costs of walking modulo one number on one back end, and the choices that follow.
class WalkCosts {
 public:
  WalkCosts(const Integer& modulus, bool on_gpu, int threads);

  /// For a search that this many such back ends walk together.
  WalkCosts on_ranks(int ranks) const;

  /// What searches of `steps` steps in all ask of either back end.
  static WorkEstimate estimate(const Integer& modulus, double steps, int threads);

  /// Steps to a full product: the deepest whose tables a search of this many steps repays.
  int depth(double steps) const;
  int fastest_depth() const;
  double seconds(double steps) const { return total_seconds(steps, depth(steps)); }

  /// For hardware that `capacity` walks fill, and a table of `table_bytes`. The seed is left at 0.
  WalkDesign design(const SearchProblem& problem, std::size_t capacity,
                    std::size_t table_bytes) const;

 private:
  double step_seconds(int depth) const;
  double total_seconds(double steps, int depth) const;

  double words_;
  double mul_seconds_;  // on one CPU thread
  bool on_gpu_;
  int threads_;
  int ranks_ = 1;
};

/// With a seed, and with what the settings fix.
WalkDesign settled(WalkDesign design, const SearchSettings& settings, Random& random);

}  // namespace limbsmith::dlog
