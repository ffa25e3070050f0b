#pragma once

#include <span>
#include <vector>

#include "dlog/state.hpp"
#include "dlog/walks/search_problem.hpp"
#include "dlog/walks/settings.hpp"
#include "gpu/device_selector.hpp"

namespace limbsmith::dlog {

/// For each rank's share of problems with one modulus.
WorkEstimate work_of(std::span<const SearchProblem> problems, const SearchSettings& settings,
                     int threads);

/// Answers problems with one modulus by parallel collision search. Each value is checked. Before
/// it throws Interrupted, it saves to the settings' state.
std::vector<Outcome> answer(std::span<const SearchProblem> problems, const SearchSettings& settings,
                            DeviceSelector& devices, Random& random);

/// The same on one back end of this process, for problems that the state has no outcome of.
/// They share launches, and the walks of a finished one go to the others.
std::vector<Outcome> answer_here(std::span<const SearchProblem> problems,
                                 const SearchSettings& settings, Placement where,
                                 DeviceSelector& devices, Random& random);

}  // namespace limbsmith::dlog
