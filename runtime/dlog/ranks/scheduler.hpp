#pragma once

#include <span>
#include <vector>

#include "dlog/walks/search_problem.hpp"
#include "dlog/walks/settings.hpp"
#include "gpu/device_selector.hpp"

namespace limbsmith::dlog {

/// As answer_here(), on the settings' coordinator. Small problems go whole to ranks as those become
/// free, and the ranks walk each large one together.
std::vector<Outcome> answer_with_coordinator(std::span<const SearchProblem> problems,
                                             const SearchSettings& settings, Placement where,
                                             DeviceSelector& devices, Random& random);

}  // namespace limbsmith::dlog
