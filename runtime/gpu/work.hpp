#pragma once

// What a job asks for, and where it is told to run.

#include <limits>
#include <optional>
#include <string_view>

#include "gpu/device.hpp"
#include "gpu/image.hpp"
#include "numbers/integer.hpp"

namespace limbsmith {

/// Where a job runs. The default is the CPU.
struct Placement {
  bool on_gpu() const { return device != nullptr; }

  gpu::Device* device = nullptr;
  const gpu::Image* image = nullptr;
};

/// A kernel of the catalogue, and how the job that owns it tries an image modulo an odd n.
struct KernelKind {
  std::string_view name;
  /// Runs a little of each entry point, and throws WrongResult if the CPU disagrees.
  void (*check)(Placement where, const Integer& n) = nullptr;
  /// Operations a second with the card full.
  double (*rate)(Placement where, const Integer& n) = nullptr;
};

/// What a job asks of a GPU, with rough times on either back end.
struct WorkEstimate {
  static constexpr double kUnlimited = std::numeric_limits<double>::infinity();

  KernelKind kernel;
  int words = 0;
  double cpu_seconds = 0;  ///< on all threads
  double gpu_seconds = 0;  ///< with the GPU started, and the best image at hand
  /// The values in one launch, if they are too few to fill a card. They may get more lanes each.
  double batch = kUnlimited;
  std::optional<Integer> modulus{};  ///< if all values have the same
  gpu::Chains chains = gpu::Chains::kLong;

  /// For work that belongs on the GPU. It waits for a compiler only if no image at hand fits.
  static WorkEstimate on_gpu(KernelKind kernel, int words) {
    return {kernel, words, kUnlimited, 0};
  }
};

}  // namespace limbsmith
