#pragma once

#include <span>

#include "cryptonight/backend.hpp"
#include "gpu/array.hpp"
#include "gpu/launch.hpp"
#include "kernels/cryptonight/args.hpp"

namespace limbsmith::cryptonight {

/// How many hashes a batch on this card should hold: enough to saturate its memory, if they fit.
/// Throws Error if not even one does.
std::size_t gpu_batch_size(const Settings& settings, const gpu::Card& card, std::size_t free_bytes);

/// Registers and scratchpads on a GPU, and the kernels that work on them.
class DeviceBatch {
 public:
  DeviceBatch(const Variant& variant, Placement where, std::size_t capacity);

  std::size_t capacity() const { return registers_.size(); }

  /// Starts a batch of from one to capacity() hashes.
  void write(std::span<const Registers<Block>> registers);
  /// Into a span as long as the one written.
  void read(std::span<Registers<Block>> registers) const;

  // Each pass runs in short launches.
  void fill(const HashCounter& count);
  void mix(const HashCounter& count);
  void fold(const HashCounter& count);

  /// The mix's memory accesses without its arithmetic, in one launch. Returns the seconds taken.
  double chase(std::uint32_t iterations);

 private:
  /// A kernel, with the threads that it needs and the hashes that a warp takes.
  struct Pass {
    gpu::Launcher<PassArgs<Block>> kernel;
    std::size_t threads;
    std::uint32_t warp_chains;
  };

  Pass by_columns(const char* kernel) const;
  Pass by_chains(const char* kernel) const;
  double launch(const Pass& pass, Steps steps);
  /// `share` is the pass's rough part in the time of a hash.
  void run(const Pass& pass, std::uint32_t steps, double share, const HashCounter& count);

  Variant variant_;
  gpu::Device& device_;
  Placement where_;
  gpu::Array<Registers<Block>> registers_;
  gpu::Array<Block> pads_;
  std::uint32_t hashes_ = 0;
};

}  // namespace limbsmith::cryptonight
