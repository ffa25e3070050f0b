#pragma once

#include <span>

#include "gpu/image.hpp"

namespace limbsmith::gpu {

/// Those that the runtime's library leaves out.
std::span<const Image> benchmark_images();

}  // namespace limbsmith::gpu

namespace limbsmith::bench {

/// The runtime's and the benchmarks'.
std::span<const gpu::Image> all_images();

}  // namespace limbsmith::bench
