#pragma once

#include <bit>
#include <cstddef>
#include <memory>
#include <numeric>
#include <span>
#include <string>

#include "gpu/image.hpp"
#include "support/parallel.hpp"

namespace limbsmith::gpu {

inline constexpr int kWarpThreads = 32;
/// What the kernels with a field ask for.
inline constexpr int kBlockThreads = 256;

struct Card {
  int index = 0;
  std::string name;
  int multiprocessors = 0;
  double clock_hz = 0;
  int architecture = 0;          ///< such as 90
  std::size_t shared_bytes = 0;  ///< the most for a block

  /// 32 x 32 + 64-bit multiplies a second: a multiprocessor finishes at most 32 a clock.
  double wide_multiply_ceiling() const { return 32 * multiprocessors * clock_hz; }
};

/// A kernel with its block's shape. It is valid as long as its device.
struct Kernel {
  const void* handle = nullptr;
  int block_threads = 0;  ///< the most; a smaller block is a power of two
  SharedMemory shared_memory;
  int resident_blocks = 0;  ///< how many the whole card runs at once
  int least_block = kWarpThreads;

  std::size_t resident_threads() const { return std::size_t{1} * resident_blocks * block_threads; }

  /// The most threads that run when `threads` are asked for; size per-thread arrays by it.
  std::size_t padded(std::size_t threads) const {
    const std::size_t most = block_threads;
    const std::size_t unit = std::lcm(most, std::bit_floor(most));
    return divide_up(threads, unit) * unit;
  }
};

struct Grid {
  std::size_t blocks = 0;
  int block_threads = 0;
};

/// One GPU. Every call returns when its work is done, or throws Error. It serves one thread at a
/// time, but a second may allocate, copy and free while a launch runs. Freeing waits for that.
class Device {
 public:
  /// Throws Error with the cause if the card is absent or too old.
  static std::unique_ptr<Device> open(int index);
  /// The cards that this process can see. If none, open() gives the cause.
  static int count();

  virtual ~Device() = default;

  virtual const Card& card() const = 0;
  virtual std::size_t free_bytes() = 0;

  /// Zeroed memory, which is freed with the last pointer to it.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  /// In either direction.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Asks L2 to fetch 32, 64 or 128 bytes at a miss, in this process. A device may ignore it.
  virtual void prefer_fetch_size(std::size_t /*bytes*/) {}

  /// The image must have its code.
  /// The kernel's launch bounds give its block's size, unless shared memory allows only less.
  virtual Kernel load(const Image& image, const std::string& name) = 0;
  /// Takes the address of each argument, and returns the kernel's time in seconds.
  virtual double launch(const Kernel& kernel, Grid grid, std::span<void*> arguments) = 0;
};

}  // namespace limbsmith::gpu
