#include "cryptonight/backend.hpp"

#include <algorithm>

namespace limbsmith::cryptonight {
namespace {

void check_passes(Placement where, const Integer& /*n*/) {
  const Settings brief{.variant = {"brief", 1U << 10, 1U << 10}};
  const std::vector<State> inputs{absorbed({})};
  make_backend(brief, where, 1)->hash(inputs, [](double /*hashes*/) {});
}

}  // namespace

constexpr KernelKind kHashKernel{"cryptonight", check_passes};

std::size_t Settings::most_pads() const {
  if (memory < variant.pad_bytes()) {
    throw Error("a memory limit of {} bytes is below the {} MiB that one hash needs", memory,
                variant.pad_bytes() >> 20);
  }
  return memory / variant.pad_bytes();
}

WorkEstimate estimate_of(const Settings& settings, std::size_t hashes, int threads) {
  // A GPU takes far longer over one hash than a core does, but does thousands in that time.
  constexpr double kGpuIterationSeconds = 1.3e-6;
  constexpr std::size_t kUncrowdedHashes = 8192;
  const double cpu_iteration_seconds = best_aes_unit() == AesUnit::kInstructions ? 40e-9 : 100e-9;
  const auto iterations_in_turn = [&](std::size_t at_once) {
    const std::size_t turns = divide_up(hashes, std::min(at_once, settings.most_pads()));
    return static_cast<double>(turns) * settings.variant.iterations;
  };
  return {.kernel = kHashKernel,
          .words = 0,
          .cpu_seconds = cpu_iteration_seconds * iterations_in_turn(threads),
          .gpu_seconds = kGpuIterationSeconds * iterations_in_turn(kUncrowdedHashes)};
}

std::unique_ptr<Backend> make_backend(const Settings& settings, Placement where, int threads) {
  if (!where.on_gpu()) return make_cpu_backend(settings, threads);
  return with_spot_checks(make_gpu_backend(settings, where, threads), settings.variant);
}

}  // namespace limbsmith::cryptonight
