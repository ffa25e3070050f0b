#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "gpu/device.hpp"
#include "support/parallel.hpp"

namespace limbsmith::gpu {

/// A struct that a kernel takes by value, whose size the host learns only as it runs.
struct PackedArgument {
  std::vector<std::uint32_t> words;
};

template <class T>
void* argument_address(const T& argument) {
  if constexpr (std::is_same_v<T, PackedArgument>) {
    return const_cast<std::uint32_t*>(argument.words.data());
  } else {
    static_assert(std::is_trivially_copyable_v<T>);
    return const_cast<T*>(&argument);
  }
}

/// Small launches get small blocks, so that they reach every multiprocessor.
inline Grid grid_for(const Card& card, const Kernel& kernel, std::size_t threads) {
  int block = kernel.block_threads;
  while (block > kWarpThreads &&
         2 * divide_up(threads, block) <= std::size_t{1} * card.multiprocessors) {
    block /= 2;
  }
  return {divide_up(threads, block), block};
}

/// Runs whole blocks with at least `threads` threads, and returns the kernel's time in seconds.
/// The arguments' types must be exactly the kernel's.
template <class... Arguments>
double launch(Device& device, const Kernel& kernel, std::size_t threads,
              const Arguments&... arguments) {
  std::array<void*, sizeof...(Arguments)> addresses{argument_address(arguments)...};
  return device.launch(kernel, grid_for(device.card(), kernel, threads), addresses);
}

/// Sizes launches to about a tenth of a second: short enough for progress and Ctrl-C, and long
/// enough that the gaps between them cost nothing.
class LaunchSizer {
 public:
  static constexpr double kLaunchSeconds = 0.1;

  explicit LaunchSizer(std::uint64_t first_steps) : steps_(first_steps) {}

  std::uint64_t steps() const { return steps_; }

  /// A launch of `steps` took `seconds`.
  void record(std::uint64_t steps, double seconds, double goal_seconds = kLaunchSeconds) {
    constexpr double kMostGrowth = 64;  // a very short launch says little about the rate
    const double ideal = static_cast<double>(steps) * goal_seconds / std::max(seconds, 1e-9);
    steps_ = static_cast<std::uint64_t>(
        std::clamp(ideal, 1.0, kMostGrowth * static_cast<double>(steps_)));
  }

 private:
  std::uint64_t steps_;
};

}  // namespace limbsmith::gpu
