#include "cryptonight/device_batch.hpp"

#include <algorithm>

namespace limbsmith::cryptonight {
namespace {

/// Memory is saturated by then, and more chains only lengthen the wait for results.
constexpr std::size_t kHashesPerMultiprocessor = 256;
constexpr std::size_t kWarpsPerMultiprocessor = 32;
/// For the driver, the kernels' code, and the rounding of allocations.
constexpr std::size_t kSpareBytes = std::size_t{128} << 20;
constexpr std::size_t kMostBytesLeft = std::size_t{8} << 30;
constexpr double kMixShare = 0.92;

}  // namespace

std::size_t gpu_batch_size(const Settings& settings, const gpu::Card& card,
                           std::size_t free_bytes) {
  const std::size_t each = settings.variant.pad_bytes() + sizeof(Registers<Block>);
  if (free_bytes < kSpareBytes + each) {
    throw Error("the {} has only {} MiB free, and hashing on it needs {}", card.name,
                free_bytes >> 20, divide_up(kSpareBytes + each, 1 << 20));
  }
  // Unless the user has set a limit, a display and other programs keep a share.
  const bool has_limit = settings.memory != Settings().memory;
  const std::size_t left =
      std::max(kSpareBytes, has_limit ? 0 : std::min(free_bytes / 4, kMostBytesLeft));
  return std::min({std::max<std::size_t>(1, (free_bytes - left) / each), settings.most_pads(),
                   kHashesPerMultiprocessor * card.multiprocessors});
}

DeviceBatch::DeviceBatch(const Variant& variant, Placement where, std::size_t capacity)
    : variant_(variant),
      device_(*where.device),
      where_(where),
      registers_(device_, capacity),
      pads_(device_, capacity * variant.pad_blocks) {
  device_.prefer_fetch_size(kChainLanes * sizeof(Block));
}

void DeviceBatch::write(std::span<const Registers<Block>> registers) {
  registers_.write(registers);
  hashes_ = static_cast<std::uint32_t>(registers.size());
}

void DeviceBatch::read(std::span<Registers<Block>> registers) const {
  device_.copy(registers.data(), registers_.get(), registers.size_bytes());
}

void DeviceBatch::fill(const HashCounter& count) {
  run(by_columns("cryptonight_fill"), variant_.rows(), (1 - kMixShare) / 2, count);
}

void DeviceBatch::mix(const HashCounter& count) {
  run(by_chains("cryptonight_mix"), variant_.iterations, kMixShare, count);
}

void DeviceBatch::fold(const HashCounter& count) {
  run(by_columns("cryptonight_fold"), variant_.rows(), (1 - kMixShare) / 2, count);
}

double DeviceBatch::chase(std::uint32_t iterations) {
  return launch(by_chains("cryptonight_chase"), {0, iterations});
}

DeviceBatch::Pass DeviceBatch::by_columns(const char* kernel) const {
  return {{where_, {kernel}}, std::size_t{hashes_} * kRowBlocks, kWarpLanes / kRowBlocks};
}

// A warp waits for its slowest load, so the hashes are spread over as many warps as run well.
DeviceBatch::Pass DeviceBatch::by_chains(const char* kernel) const {
  const std::size_t warps = kWarpsPerMultiprocessor * device_.card().multiprocessors;
  const auto each = std::min<std::uint32_t>(divide_up(hashes_, warps), kWarpLanes / kChainLanes);
  return {{where_, {kernel}}, divide_up(hashes_, each) * kWarpLanes, each};
}

double DeviceBatch::launch(const Pass& pass, Steps steps) {
  return pass.kernel(pass.threads, {registers_.get(), pads_.get(), hashes_, variant_.pad_blocks,
                                    pass.warp_chains, steps});
}

void DeviceBatch::run(const Pass& pass, std::uint32_t steps, double share,
                      const HashCounter& count) {
  gpu::LaunchSizer sizer(128);
  for (std::uint32_t done = 0; done < steps;) {
    const auto now =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(sizer.steps(), steps - done));
    sizer.record(now, launch(pass, {done, done + now}));
    done += now;
    count(share * hashes_ * now / steps);
  }
}

}  // namespace limbsmith::cryptonight
