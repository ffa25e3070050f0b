#include "cryptonight/hasher.hpp"

namespace limbsmith::cryptonight {

Hasher::Hasher(const Settings& settings, Processors& processors)
    : settings_(settings),
      processors_(processors),
      on_cpu_(make_cpu_backend(settings, processors.threads())) {}

Backend& Hasher::backend_for(std::size_t waiting) {
  const Placement where = processors_.place(demand_of(settings_, waiting, processors_.threads()));
  if (where.device == nullptr) return *on_cpu_;
  if (!on_gpu_) on_gpu_ = make_backend(settings_, where, processors_.threads());
  return *on_gpu_;
}

}  // namespace limbsmith::cryptonight
