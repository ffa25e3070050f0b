#include "ecm/planning/odds.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace limbsmith::ecm {
namespace {

constexpr std::size_t kRhoStepsToAUnit = 64;
constexpr std::size_t kLargestRhoArgument = 32;

/// From u rho(u) = the integral of rho over [u - 1, u], by the trapezoid rule.
std::vector<double> tabulate_rho() {
  std::vector<double> table(kRhoStepsToAUnit + 1, 1);
  while (table.size() <= kLargestRhoArgument * kRhoStepsToAUnit) {
    const auto oldest = table.end() - kRhoStepsToAUnit;
    const double sum = std::accumulate(oldest + 1, table.end(), *oldest / 2);
    table.push_back(sum / (static_cast<double>(table.size()) - 0.5));
  }
  return table;
}

/// Dickman's function: the share of numbers up to x with no prime above x^(1/u).
double dickman_rho(double u) {
  static const std::vector<double> table = tabulate_rho();
  if (u < 0 || u >= kLargestRhoArgument) return 0;
  const double place = u * kRhoStepsToAUnit;
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(table[below], table[below + 1], place - static_cast<double>(below));
}

/// The chance that a number near e^size has no prime above e^bound.
double chance_of_smoothness(double size, double bound) {
  if (size <= bound) return 1;
  const double u = size / bound;
  return std::max(0.0, dickman_rho(u) - std::numbers::egamma * dickman_rho(u - 1) / size);
}

}  // namespace

double chance_of_a_find(double digits, const Bounds& bounds) {
  // A curve's order is as often smooth as a random number this many times smaller.
  constexpr double kTorsionGain = 7.6;
  constexpr int kSlices = 32;
  const double size = (digits - 0.5) * std::numbers::ln10 - std::log(kTorsionGain);
  const double log_b1 = std::log(std::max(2.0, static_cast<double>(bounds.b1)));
  double chance = chance_of_smoothness(size, log_b1);
  if (!bounds.has_stage2()) return chance;

  // The last prime is near e^t, and divides the order with the density 1 / t.
  const double low = std::max(log_b1, std::log(static_cast<double>(bounds.b2_start())));
  const double slice = (std::min(size, std::log(expected_b2(bounds))) - low) / kSlices;
  for (int i = 0; i < kSlices && slice > 0; ++i) {
    const double t = low + (i + 0.5) * slice;
    chance += chance_of_smoothness(size - t, log_b1) / t * slice;
  }
  return std::min(chance, 1.0);
}

double chance_of_a_miss(double chance, double curves) {
  return curves > 0 ? std::exp(curves * std::log1p(-chance)) : 1;
}

double expected_b2(const Bounds& bounds) {
  if (bounds.b2) return static_cast<double>(*bounds.b2);
  return 1.2 * std::pow(11.0 / 6 * static_cast<double>(bounds.b1), 1.43);
}

}  // namespace limbsmith::ecm
