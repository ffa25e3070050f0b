#pragma once

#include <memory>

#include "ecm/backends/backend.hpp"
#include "ecm/stages/batch_run.hpp"
#include "ecm/stages/scalar.hpp"

namespace limbsmith::ecm {

/// What is worth keeping from one batch to the next.
class BackendCache {
 public:
  ScalarPieces& pieces() { return pieces_; }

  /// The run is valid until the next start. `batch` must outlive it.
  BatchRun start(const Batch& batch, Placement where, const Plan& plan, DeviceSelector& devices) {
    const int threads = devices.threads();
    if (!backend_ || image_ != where.image) {
      backend_ = make_backend(where, threads);
      image_ = where.image;
    }
    const bool own_stage2 = where.on_gpu() || plan.own_stage2;
    return {batch, *backend_, own_stage2,
            own_stage2 ? plan.limits : library_limits(plan.limits, devices), threads};
  }

 private:
  ScalarPieces pieces_;
  std::unique_ptr<Backend> backend_;
  const gpu::Image* image_ = nullptr;
};

}  // namespace limbsmith::ecm
