#pragma once

#include <vector>

#include "batch/job.hpp"
#include "gpu/processors.hpp"

namespace limbsmith::batch {

struct Outcome {
  std::vector<mpz_class> results;
  double kernel_seconds = 0;
};

/// Groups the items by width, and runs each group where `processors` places it, unless a place is
/// given. Even moduli and 1, which Montgomery's method cannot serve, always run on the CPU.
Outcome run(const Job& job, Processors& processors, std::optional<Placement> given = {});

}  // namespace limbsmith::batch
