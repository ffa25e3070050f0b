#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "cryptonight/aes.hpp"
#include "cryptonight/keccak.hpp"
#include "cryptonight/variant.hpp"
#include "gpu/device_selector.hpp"

namespace limbsmith::cryptonight {

extern const KernelKind kHashKernel;

struct Settings {
  Variant variant = kFull;
  std::size_t memory = std::numeric_limits<std::size_t>::max();  ///< for all scratchpads

  /// How many scratchpads the memory allows. Throws Error if that is none.
  std::size_t most_pads() const;
};

/// Told of finished hashes and parts of them, from any thread. It throws to abandon the batch.
using HashCounter = std::function<void(double hashes)>;

class Backend {
 public:
  virtual ~Backend() = default;

  /// The number of hashes that keeps the hardware busy, as far as memory allows.
  virtual std::size_t batch_size() const = 0;
  /// The digests of from one to batch_size() absorbed inputs.
  virtual std::vector<Digest> hash(std::span<const State> inputs, const HashCounter& count) = 0;
};

std::unique_ptr<Backend> make_cpu_backend(const Settings& settings, int threads,
                                          AesUnit unit = best_aes_unit());
std::unique_ptr<Backend> make_gpu_backend(const Settings& settings, Placement where, int threads);

/// Recomputes each batch's last hash and a random one on the CPU meanwhile, and throws WrongResult
/// if `backend` disagrees.
std::unique_ptr<Backend> with_spot_checks(std::unique_ptr<Backend> backend, const Variant& variant);

/// What `hashes` hashes ask of either back end.
WorkEstimate estimate_of(const Settings& settings, std::size_t hashes, int threads);

/// The CPU back end, or the GPU's with spot checks.
std::unique_ptr<Backend> make_backend(const Settings& settings, Placement where, int threads);

}  // namespace limbsmith::cryptonight
