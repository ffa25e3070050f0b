#pragma once

#include "cluster/crew.hpp"
#include "ecm/backlog.hpp"
#include "ecm/ledger.hpp"

namespace limbsmith::ecm {

/// Gives each rank a batch of its own size whenever it is free, until the backlog is done. Results
/// are checked, and go to the ledger as they come. After a stop or a failure, the ledger has what
/// the ranks could still hand over.
void deal(Backlog& backlog, Ledger& ledger, const Plan& plan, cluster::Crew& crew,
          Processors& processors);

}  // namespace limbsmith::ecm
