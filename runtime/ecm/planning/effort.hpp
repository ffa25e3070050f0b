#pragma once

// What curves cost on either back end, and which of them find a factor soonest.

#include <cstdint>

#include "ecm/bounds.hpp"
#include "gpu/image.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::ecm {

/// How fast a back end works on numbers of one size.
struct Throughput {
  bool own_stage2 = false;     ///< as opposed to libecm's
  double product_seconds = 0;  ///< for each curve, when there are enough of them
  double enough_curves = 1;    ///< fewer take just as long
  double batch = 1;

  static Throughput of_cpu(long bits, int threads);
  static Throughput of_gpu(const gpu::KernelCost& image, int multiprocessors, double batch);

  /// Of that many such back ends together.
  Throughput times(int ranks) const {
    return {own_stage2, product_seconds / ranks, enough_curves * ranks, batch * ranks};
  }

  double seconds(const Bounds& bounds, double curves) const;
};

/// The time of one curve's stages, in products.
double stage1_products(const Bounds& bounds);
double stage2_products(const Bounds& bounds, bool own_stage2);

/// Roughly how long a CPU thread takes for one ladder step.
double estimate_step_seconds(const Integer& n);

struct Effort {
  Bounds bounds;
  /// For each number: whole batches that leave a chance of a miss of at most 1 / e.
  std::uint64_t curves = 0;
  double seconds_to_a_find = 0;  ///< expected, for all numbers
};

/// What finds a prime of `digits` digits soonest, in each of `numbers` numbers that share batches.
Effort best_effort(int digits, const Throughput& throughput, std::size_t numbers = 1);

/// The B2 that finds the factors which suit `b1` soonest, in the GPU's stage 2.
std::uint64_t best_own_b2(std::uint64_t b1);

}  // namespace limbsmith::ecm
