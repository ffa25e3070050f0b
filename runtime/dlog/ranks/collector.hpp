#pragma once

#include <span>

#include "dlog/walks/plan.hpp"
#include "dlog/walks/settings.hpp"
#include "gpu/device_selector.hpp"

namespace limbsmith::dlog {

/// One search on the first ranks of the settings' coordinator, which walk in proportion to their
/// `capacities`. This rank keeps the points, and recomputes a sample of each rank's.
/// After a stop or a failure, the state has what the ranks could still send.
Outcome search_together(const SearchProblem& problem, const WalkDesign& design,
                        std::span<const std::size_t> capacities, const SearchSettings& settings,
                        Placement where, Monitor& monitor, Random& random);

}  // namespace limbsmith::dlog
