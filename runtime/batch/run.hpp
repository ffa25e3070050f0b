#pragma once

#include <vector>

#include "batch/job.hpp"
#include "gpu/device_selector.hpp"

namespace limbsmith::batch {

struct Outcome {
  std::vector<mpz_class> results;
  double kernel_seconds = 0;
};

/// Groups the items by width, and runs each group where `place` says. Even moduli and 1, which
/// Montgomery's method cannot serve, make a group that demands no words.
Outcome run(const Job& job, int threads, const std::function<Placement(const WorkEstimate&)>& place,
            Monitor& monitor);

/// Starts the GPU once the calls so far would have repaid that, even if none does alone.
class Placer {
 public:
  explicit Placer(DeviceSelector& devices) : devices_(devices) {}
  Placement operator()(WorkEstimate estimate);

 private:
  DeviceSelector& devices_;
  double forgone_seconds_ = 0;
};

}  // namespace limbsmith::batch
