#pragma once

#include "ecm/files/save_file.hpp"
#include "ecm/job.hpp"
#include "ecm/stages/batch_run.hpp"

namespace limbsmith::ecm {

/// The host's work on a batch: it brings each job up to date with what its curves found, tells its
/// listener, and appends the residues to `save`, if that is not null. Those are modulo the new
/// cofactor, and there are none once a find has made that prime.
void process_output(const Batch& batch, const BatchOutput& output, const Plan& plan, SaveFile* save,
                    const DeviceSelector& devices);

}  // namespace limbsmith::ecm
