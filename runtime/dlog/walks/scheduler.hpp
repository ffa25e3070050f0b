#pragma once

#include <span>
#include <vector>

#include "dlog/state.hpp"
#include "dlog/walks/question.hpp"
#include "dlog/walks/settings.hpp"
#include "gpu/processors.hpp"

namespace limbsmith::dlog {

/// The back end for questions with one modulus, and the time that they should take on it.
struct Forecast {
  Placement where;
  double seconds = 0;
};
Forecast forecast(std::span<const Question> questions, const SearchSettings& settings,
                  Processors& processors);

/// Answers questions with one modulus by parallel collision search. Each value is checked. Before
/// it throws Interrupted, it saves to the settings' state.
std::vector<Outcome> answer(std::span<const Question> questions, const SearchSettings& settings,
                            Processors& processors, Random& random);

/// The same on one back end of this process, for questions that the state has no outcome of.
/// They share launches, and the walks of a finished one go to the others.
std::vector<Outcome> answer_here(std::span<const Question> questions,
                                 const SearchSettings& settings, Placement where,
                                 Processors& processors, Random& random);

}  // namespace limbsmith::dlog
