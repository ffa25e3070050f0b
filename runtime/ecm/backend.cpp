#include "ecm/backend.hpp"

#include <algorithm>

#include "gpu/field.hpp"
#include "numbers/cpu_field.hpp"

namespace limbsmith::ecm {

Scalar::Scalar(const Integer& value)
    : bits(NTL::NumBits(value)), words(words_for(NTL::NumBits(value))) {
  to_words(words, value);
}

double estimate_step_seconds(const Integer& n) {
  return 9 * CpuField::estimate_mul_seconds(NTL::NumBits(n));
}

Demand demand_of(const Integer& n, const Scalar& scalar, double curves, double batch, int threads) {
  // One GPU thread is far slower than a CPU core, and a card runs some 17,000 at that speed.
  constexpr double kGpuThreadSlowdown = 10;
  constexpr double kUncrowdedCurves = 17e3;
  const double curve_seconds = static_cast<double>(scalar.bits) * estimate_step_seconds(n);
  return {
      .image = "ecm",
      .words = gpu::words_needed(n, gpu::Form::kLazy),
      .cpu_seconds = curve_seconds * std::max(1.0, curves / threads),
      .gpu_seconds = curve_seconds * kGpuThreadSlowdown * std::max(1.0, curves / kUncrowdedCurves),
      .batch = batch};
}

std::unique_ptr<Backend> make_backend(const Integer& n, const Scalar& scalar, Placement where,
                                      int threads) {
  if (where.device == nullptr) return make_cpu_backend(n, scalar, threads);
  return with_spot_checks(make_gpu_backend(n, scalar, where), n, scalar);
}

}  // namespace limbsmith::ecm
