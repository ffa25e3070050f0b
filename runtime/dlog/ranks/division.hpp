#pragma once

#include <span>
#include <vector>

#include "dlog/walks/question.hpp"
#include "dlog/walks/settings.hpp"
#include "gpu/processors.hpp"

namespace limbsmith::dlog {

/// As answer_here(), on the settings' crew. Small questions go whole to ranks as those become free,
/// and the ranks walk each large one together.
std::vector<Outcome> answer_with_crew(std::span<const Question> questions,
                                      const SearchSettings& settings, Placement where,
                                      Processors& processors, Random& random);

}  // namespace limbsmith::dlog
