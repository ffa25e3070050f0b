#pragma once

#include <vector>

#include "batch/job.hpp"
#include "gpu/processors.hpp"

namespace limbsmith::batch {

struct Outcome {
  std::vector<mpz_class> results;
  double kernel_seconds = 0;
};

/// Groups the items by width, and runs each group where `place` says. Even moduli and 1, which
/// Montgomery's method cannot serve, make a group that demands no words.
Outcome run(const Job& job, int threads, const std::function<Placement(const Demand&)>& place);

/// Starts the GPU once the calls so far would have repaid that, even if none does alone.
class Placer {
 public:
  explicit Placer(Processors& processors) : processors_(processors) {}
  Placement operator()(Demand demand);

 private:
  Processors& processors_;
  double forgone_seconds_ = 0;
};

}  // namespace limbsmith::batch
