// Stands in for cuda_device.cpp in a build without CUDA.

#include "gpu/device.hpp"
#include "support/error.hpp"

namespace limbsmith::gpu {

std::unique_ptr<Device> Device::open(int /*index*/) {
  throw Error("this build has no CUDA; it needs nvcc 12.8 or later when Meson configures it");
}

int Device::count() { return 0; }

}  // namespace limbsmith::gpu
