#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "gpu/launch.hpp"

namespace limbsmith::gpu {

inline double median(std::array<double, 3> values) {
  std::ranges::sort(values);
  return values[1];
}

/// Steps a second: the median of three runs of about a tenth of a second, after shorter ones
/// that find that size and warm up. `run` does the steps it is given, and returns their time.
inline double median_rate(const std::function<double(long steps)>& run) {
  LaunchSizer sizer(16);
  const auto steps = [&] { return static_cast<long>(sizer.steps()); };
  for (double seconds = 0; seconds < LaunchSizer::kLaunchSeconds / 8;) {
    seconds = run(steps());
    sizer.record(sizer.steps(), seconds);
  }
  std::array<double, 3> rates{};
  for (double& rate : rates) rate = static_cast<double>(steps()) / run(steps());
  return median(rates);
}

}  // namespace limbsmith::gpu
