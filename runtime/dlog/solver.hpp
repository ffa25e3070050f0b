#pragma once

#include "dlog/instance.hpp"
#include "dlog/solver_context.hpp"

namespace limbsmith::dlog {

/// The instance's least answer, which has been raised back, or the reason why there is none.
/// Throws Refused for a malformed instance, a wrong hint, or work beyond the settings' limits.
Solution solve(const Instance& instance, const SolverSettings& settings, DeviceSelector& devices,
               Random& random);

}  // namespace limbsmith::dlog
