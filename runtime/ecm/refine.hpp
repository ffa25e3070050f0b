#pragma once

// What is done to a job's number besides its own curves. After a stop, these leave it as far as
// they have come, and do not throw.

#include <span>
#include <vector>

#include "ecm/job.hpp"
#include "support/monitor.hpp"

namespace limbsmith::ecm {

/// Before the first curve: tests the cofactor where that may finish the job. If the plan refines,
/// trial division and roots come first.
void examine(Job& job, const Plan& plan, Monitor& monitor);

/// Enters the `divisors` that a batch has found, if any, and marks the job if it has finished.
/// Gives the new finds, in the order of their curves; those without one come last.
std::vector<Find> enter_divisors(Job& job, std::span<const Find> divisors, const Plan& plan,
                                 Monitor& monitor);

}  // namespace limbsmith::ecm
