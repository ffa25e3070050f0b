#include <algorithm>
#include <optional>

#include "cryptonight/backend.hpp"
#include "cryptonight/device_batch.hpp"
#include "cryptonight/ends.hpp"
#include "support/parallel.hpp"

namespace limbsmith::cryptonight {
namespace {

class GpuBackend final : public Backend {
 public:
  GpuBackend(const Settings& settings, Placement where, int threads)
      : variant_(settings.variant),
        where_(where),
        threads_(threads),
        batch_size_(gpu_batch_size(settings, where.device->card(), where.device->free_bytes())) {}

  std::size_t batch_size() const override { return batch_size_; }

  std::vector<Digest> hash(std::span<const State> inputs, const HashCounter& count) override {
    // Memory is taken only as batches need it, so that a small job leaves the card to others.
    if (!batch_ || batch_->capacity() < inputs.size()) {
      batch_.emplace(variant_, where_, inputs.size());
      staging_.resize(inputs.size());
    }
    const std::span registers = std::span(staging_).first(inputs.size());
    for_each(inputs.size(), [&](std::size_t i) { registers[i] = registers_of(inputs[i]); });
    batch_->write(registers);
    batch_->fill(count);
    batch_->mix(count);
    batch_->fold(count);
    batch_->read(registers);
    std::vector<Digest> digests(inputs.size());
    for_each(inputs.size(),
             [&](std::size_t i) { digests[i] = digest_of(inputs[i], registers[i]); });
    return digests;
  }

 private:
  /// In slices, since one hash's share of the host's work is too small to hand to a thread.
  template <class Task>
  void for_each(std::size_t hashes, const Task& task) const {
    constexpr std::size_t kSlice = 256;
    parallel_in_portions(threads_, hashes, kSlice, task);
  }

  Variant variant_;
  Placement where_;
  int threads_;
  std::size_t batch_size_;
  std::optional<DeviceBatch> batch_;
  std::vector<Registers<Block>> staging_;  ///< kept, since fresh pages cost more than the copy
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(const Settings& settings, Placement where, int threads) {
  return std::make_unique<GpuBackend>(settings, where, threads);
}

}  // namespace limbsmith::cryptonight
