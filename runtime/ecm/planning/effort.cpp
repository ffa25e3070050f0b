#include "ecm/planning/effort.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "ecm/planning/odds.hpp"
#include "ecm/stages/stage2_layout.hpp"
#include "numbers/cpu_field.hpp"

namespace limbsmith::ecm {
namespace {

constexpr double kProductsToAFastStep = 7.5;  // a square counts as less than one
constexpr double kProductsToAGeneralStep = 13;

constexpr std::array<std::uint64_t, 10> kRoundNumbers{10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
constexpr std::array<std::uint64_t, 9> kB2Ratios{10, 20, 30, 40, 50, 70, 100, 150, 200};

/// With this B1: no stage 2, and each one worth trying.
std::vector<Bounds> candidates(std::uint64_t b1, bool own_stage2) {
  std::vector<Bounds> all{{.b1 = b1, .b2 = 0}};
  if (!own_stage2) return {all[0], {.b1 = b1}};
  for (const std::uint64_t ratio : kB2Ratios) all.push_back({.b1 = b1, .b2 = ratio * b1});
  return all;
}

/// Finds for each product spent, in the GPU's stage 2.
double output_of(double digits, const Bounds& bounds) {
  return chance_of_a_find(digits, bounds) /
         (stage1_products(bounds) + stage2_products(bounds, true));
}

}  // namespace

Throughput Throughput::of_cpu(long bits, int threads) {
  const double cores = threads;
  return {false, CpuField::estimate_mul_seconds(bits) / cores, cores, cores};
}

Throughput Throughput::of_gpu(const gpu::KernelCost& image, int multiprocessors, double batch) {
  const double step_seconds = image.busy_seconds / multiprocessors;
  return {true, step_seconds / kProductsToAFastStep, image.least_seconds / step_seconds, batch};
}

double Throughput::seconds(const Bounds& bounds, double curves) const {
  constexpr double kStage2SetUpSeconds = 1e-3;
  const double products = stage1_products(bounds) + stage2_products(bounds, own_stage2);
  return products * product_seconds * std::max(curves, enough_curves) +
         (bounds.has_stage2() ? kStage2SetUpSeconds : 0);
}

double stage1_products(const Bounds& bounds) {
  const double step = bounds.b1_done == 0 ? kProductsToAFastStep : kProductsToAGeneralStep;
  return step * std::numbers::log2e * static_cast<double>(bounds.b1 - bounds.b1_done);
}

double stage2_products(const Bounds& bounds, bool own_stage2) {
  if (!bounds.has_stage2()) return 0;
  if (own_stage2) return Stage2Layout::choose(bounds.b2_start(), *bounds.b2).products;
  // A fit to libecm's times at 457 bits, for B2 from 5e4 to 1e9.
  const double span = expected_b2(bounds) - static_cast<double>(bounds.b2_start());
  return 7 * std::pow(std::max(span, 1.0), 0.68);
}

double estimate_step_seconds(const Integer& n) {
  return 9 * CpuField::estimate_mul_seconds(NTL::NumBits(n));
}

Effort best_effort(int digits, const Throughput& throughput, std::size_t numbers) {
  constexpr double kBatchSetUpSeconds = 2e-4;
  constexpr double kMostCurves = 1e9;
  const auto sharers = static_cast<double>(numbers);
  const double each = std::ceil(throughput.batch / sharers);
  Effort best{{}, 0, std::numeric_limits<double>::infinity()};
  for (std::uint64_t scale = 1; scale * kRoundNumbers.back() <= kLargestB1; scale *= 10) {
    const double best_before = best.seconds_to_a_find;
    for (const std::uint64_t round : kRoundNumbers) {
      for (const Bounds& bounds : candidates(round * scale, throughput.own_stage2)) {
        const double chance = chance_of_a_find(digits, bounds);
        const double seconds = (throughput.seconds(bounds, each * sharers) + kBatchSetUpSeconds) /
                               -std::expm1(each * std::log1p(-chance));
        if (chance == 0 || seconds >= best.seconds_to_a_find) continue;
        const double batches = std::ceil(std::min(1 / chance, kMostCurves) / each);
        best = {bounds, static_cast<std::uint64_t>(batches * each), seconds};
      }
    }
    if (best.curves > 0 && best.seconds_to_a_find == best_before) break;
  }
  return best;
}

std::uint64_t best_own_b2(std::uint64_t b1) {
  // B1 suits the smallest factors for which it is no better than a larger one.
  const Bounds usual{.b1 = b1, .b2 = 50 * b1};
  const Bounds larger{.b1 = b1 + b1 / 8 + 1, .b2 = 50 * (b1 + b1 / 8 + 1)};
  double digits = 4;
  while (output_of(digits, usual) > output_of(digits, larger)) ++digits;
  const std::vector<Bounds> all = candidates(b1, true);
  return *std::ranges::max(all, {}, [&](const Bounds& one) { return output_of(digits, one); }).b2;
}

}  // namespace limbsmith::ecm
