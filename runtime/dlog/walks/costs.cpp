#include "dlog/walks/costs.hpp"

#include <algorithm>

#include "dlog/walks/backend.hpp"
#include "dlog/walks/point_table.hpp"
#include "gpu/field.hpp"
#include "numbers/cpu_field.hpp"

namespace limbsmith::dlog {

WalkCosts::WalkCosts(const Integer& modulus, bool on_gpu, int threads)
    : words_(words_for(NTL::NumBits(modulus))),
      mul_seconds_(CpuField::estimate_mul_seconds(NTL::NumBits(modulus))),
      on_gpu_(on_gpu),
      threads_(threads) {}

WalkCosts WalkCosts::on_ranks(int ranks) const {
  WalkCosts costs = *this;
  costs.ranks_ = ranks;
  return costs;
}

WorkEstimate WalkCosts::estimate(const Integer& modulus, double steps, int threads) {
  constexpr double kGpuSetUpSeconds = 0.02;
  return {.kernel = kWalkKernel,
          .words = gpu::words_needed(modulus, gpu::Form::kReduced),
          .cpu_seconds = WalkCosts(modulus, false, threads).seconds(steps),
          .gpu_seconds = WalkCosts(modulus, true, threads).seconds(steps) + kGpuSetUpSeconds};
}

/// Deeper tables grow fast, and miss the cache too often to gain much.
int WalkCosts::fastest_depth() const {
  if (!on_gpu_) return words_ <= 32 ? 6 : 8;
  return words_ <= 12 ? 6 : words_ <= 16 ? 8 : 12;
}

double WalkCosts::step_seconds(int depth) const {
  constexpr double kWideMultipliesASecond = 8e12;
  const double on_one_rank =
      on_gpu_ ? (2 * words_ * words_ / depth + 4 * words_ + 10) / kWideMultipliesASecond
              : (mul_seconds_ / depth + (5 + words_ / 2) * 1e-9) / threads_;
  return on_one_rank / ranks_;
}

double WalkCosts::total_seconds(double steps, int depth) const {
  const auto products = static_cast<double>(Multisets::count(depth));
  const auto expansions = static_cast<double>(Multisets::count(depth - 1));
  return steps * step_seconds(depth) + (products + 2 * expansions) * (mul_seconds_ + 50e-9);
}

int WalkCosts::depth(double steps) const {
  int best = 1;
  for (int depth = 2; depth <= fastest_depth(); ++depth) {
    if (total_seconds(steps, depth) < total_seconds(steps, best)) best = depth;
  }
  return best;
}

WalkDesign WalkCosts::design(const SearchProblem& problem, std::size_t capacity,
                             std::size_t table_bytes) const {
  constexpr double kPointsToAWalk = 32;  // so the steps after the collision are 3% of all
  constexpr double kFewestPoints = 2048;
  const double host_points_a_second = ranks_ > 1 ? 1e6 : 4e6;  // messages cost more than the table
  constexpr double kLeastRarity = 8;
  constexpr double kMostRarity = 1 << 24;  // the tags' error must stay small beside the threshold

  const double steps = problem.expected_steps();
  const double host_limit = 1 / (host_points_a_second * step_seconds(depth(steps)));
  const double rarity =
      std::clamp(std::max(steps / (kPointsToAWalk * static_cast<double>(capacity)),
                          std::min(steps / kFewestPoints, host_limit)),
                 kLeastRarity, kMostRarity);
  // Each walk takes one point's steps to show a collision, so few points call for few walks.
  // Several ranks accept fewer wasted steps than one, whose only other choice is to idle.
  const double table_points = static_cast<double>(table_bytes) / PointTable::kBytesToAPoint / 2;
  const double walks = std::min(
      {steps / rarity / (ranks_ > 1 ? 10 : 4), table_points / 4, static_cast<double>(capacity)});
  const auto groups = std::max<std::size_t>(1, static_cast<std::size_t>(walks) / kWalksToAGroup);
  return {0, groups * kWalksToAGroup, static_cast<std::uint32_t>(kTagsToAChoice / rarity)};
}

WalkDesign settled(WalkDesign design, const SearchSettings& settings, Random& random) {
  design.seed = random();
  design.walks = settings.walks.value_or(design.walks);
  if (settings.rarity) design.threshold = static_cast<int>(kTagsToAChoice / *settings.rarity);
  return design;
}

}  // namespace limbsmith::dlog
