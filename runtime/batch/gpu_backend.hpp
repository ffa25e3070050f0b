#pragma once

#include <span>

#include "batch/job.hpp"
#include "gpu/device_selector.hpp"

namespace limbsmith::batch {

/// The kernels for one modulus, and for one to each item.
extern const KernelKind kSharedModulusKernel;
extern const KernelKind kOwnModuliKernel;

/// Sets these items' results, and returns the kernels' time in seconds. Their moduli must be odd,
/// above 1, and fit the image. Throws WrongResult if a sampled result differs from GMP's.
double run_on_gpu(const Job& job, std::span<const std::size_t> items, Placement where, int threads,
                  std::span<mpz_class> results, Monitor& monitor);

}  // namespace limbsmith::batch
