#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/work.hpp"
#include "kernels/formula.hpp"
#include "support/parallel.hpp"

namespace limbsmith::gpu {

/// A kernel's first parameter, whose size depends on the field.
struct FieldParameters {
  /// For a field that takes an array on the device: its tables, or each value's own modulus.
  static FieldParameters at(const std::uint32_t* array) {
    const auto address = std::bit_cast<std::array<std::uint32_t, 2>>(array);
    return {{address.begin(), address.end()}};
  }

  std::vector<std::uint32_t> words;
};

/// Small launches get small blocks, so that they reach every multiprocessor.
inline Grid grid_for(const Card& card, const Kernel& kernel, std::size_t threads) {
  int block = kernel.block_threads;
  while (block > kernel.least_block) {
    const auto smaller = static_cast<int>(std::bit_floor(block - 1U));
    if (divide_up(threads, smaller) > std::size_t{1} * card.multiprocessors) break;
    block = smaller;
  }
  return {divide_up(threads, block), block};
}

/// A loaded kernel whose last parameter is an Args.
template <class Args>
class Launcher : public Kernel {
  static_assert(std::is_trivially_copyable_v<Args>);

 public:
  Launcher(Placement where, EntryPoint<Args> entry)
      : Kernel(where.device->load(*where.image, entry.name)), device_(where.device) {}

  /// Runs whole blocks with at least `threads` threads, and returns the kernel's time in seconds.
  double operator()(std::size_t threads, const FieldParameters& field, Args args) const {
    std::array<void*, 2> addresses{const_cast<std::uint32_t*>(field.words.data()), &args};
    return device_->launch(*this, grid_for(device_->card(), *this, threads), addresses);
  }

  /// The same for a kernel without a field.
  double operator()(std::size_t threads, Args args) const {
    std::array<void*, 1> addresses{&args};
    return device_->launch(*this, grid_for(device_->card(), *this, threads), addresses);
  }

 private:
  Device* device_;
};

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
