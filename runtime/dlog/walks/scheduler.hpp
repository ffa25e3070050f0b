#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "dlog/state.hpp"
#include "dlog/walks/question.hpp"
#include "gpu/processors.hpp"

namespace limbsmith::dlog {

struct SearchSettings {
  std::size_t memory = std::size_t{1} << 30;  ///< for all tables of distinguished points
  State* state = nullptr;
  std::size_t buffer_points = 1 << 17;
  /// Below this, the gaps between launches would count. At 0, no count of steps follows the clock.
  double shortest_launch_seconds = 5e-4;

  // Tests and benchmarks may fix what is otherwise derived from the costs.
  std::optional<std::size_t> walks{};  ///< to a search, in whole groups
  std::optional<double> rarity{};
};

/// The back end for questions with one modulus, and the time that they should take on it.
struct Forecast {
  Placement where;
  double seconds = 0;
};
Forecast forecast(std::span<const Question> questions, Processors& processors);

/// Answers questions with one modulus by parallel collision search. They share launches, and the
/// walks of a finished one go to the others. Each value is checked. Before it throws Interrupted,
/// it saves to the settings' state.
std::vector<Outcome> answer(std::span<const Question> questions, const SearchSettings& settings,
                            Processors& processors, Random& random);

}  // namespace limbsmith::dlog
