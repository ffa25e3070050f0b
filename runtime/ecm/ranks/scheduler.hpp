#pragma once

#include "cluster/coordinator.hpp"
#include "ecm/backlog.hpp"
#include "ecm/result_recorder.hpp"

namespace limbsmith::ecm {

/// Gives each rank a batch of its own size whenever it is free, until the backlog is done. Results
/// are checked, and go to the recorder as they come. After a stop or a failure, the recorder has
/// what the ranks could still send.
void schedule_on_ranks(Backlog& backlog, ResultRecorder& recorder, const Plan& plan,
                       cluster::Coordinator& coordinator, DeviceSelector& devices);

}  // namespace limbsmith::ecm
