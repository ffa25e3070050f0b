#include "cryptonight/hasher.hpp"

namespace limbsmith::cryptonight {

Hasher::Hasher(const Settings& settings, DeviceSelector& devices)
    : settings_(settings),
      devices_(devices),
      on_cpu_(make_cpu_backend(settings, devices.threads())) {}

Backend& Hasher::backend_for(std::size_t waiting) {
  const Placement where = devices_.place(estimate_of(settings_, waiting, devices_.threads()));
  if (!where.on_gpu()) return *on_cpu_;
  if (!on_gpu_) on_gpu_ = make_backend(settings_, where, devices_.threads());
  return *on_gpu_;
}

}  // namespace limbsmith::cryptonight
