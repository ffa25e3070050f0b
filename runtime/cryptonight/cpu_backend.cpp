#include <sys/mman.h>

#include <algorithm>
#include <atomic>

#include "cryptonight/backend.hpp"
#include "cryptonight/ends.hpp"
#include "support/parallel.hpp"

namespace limbsmith::cryptonight {
namespace {

/// It asks for a huge page, since on small ones nearly every access of the mix misses the TLB.
class Scratchpad {
 public:
  explicit Scratchpad(std::size_t bytes)
      : blocks_(static_cast<Block*>(operator new(bytes, kHugePage))) {
    madvise(blocks(), bytes, MADV_HUGEPAGE);  // a refusal costs only speed
  }

  Block* blocks() const { return blocks_.get(); }
  Block load(std::uint32_t index) const { return blocks()[index]; }
  void store(std::uint32_t index, Block block) const { blocks()[index] = block; }

 private:
  static constexpr std::align_val_t kHugePage{std::size_t{2} << 20};

  struct Release {
    void operator()(Block* blocks) const { operator delete(blocks, kHugePage); }
  };

  std::unique_ptr<Block, Release> blocks_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Settings& settings, int threads, AesUnit unit)
      : variant_(settings.variant),
        workers_(std::min<std::size_t>(threads, settings.most_pads())),
        unit_(unit) {}

  std::size_t batch_size() const override { return kHashesEach * workers_; }

  std::vector<Digest> hash(std::span<const State> inputs, const HashCounter& count) override {
    const std::size_t workers = std::min(workers_, inputs.size());
    while (pads_.size() < workers) pads_.emplace_back(variant_.pad_bytes());
    std::vector<Digest> digests(inputs.size());
    std::atomic<std::size_t> next = 0;
    parallel_for(static_cast<int>(workers), workers, [&](std::size_t worker) {
      for (std::size_t i = next++; i < inputs.size(); i = next++) {
        digests[i] = hash_one(inputs[i], pads_[worker]);
        count(1);
      }
    });
    return digests;
  }

 private:
  static constexpr std::size_t kHashesEach = 32;

  Digest hash_one(const State& input, const Scratchpad& pad) const {
    Registers<Block> registers = registers_of(input);
    const Steps rows{0, variant_.rows()};
    with_core(unit_, [&](auto core) {
      fill<kRowBlocks>(core, registers.fill_keys, registers.fill_text, pad.blocks(), rows);
      mix(core, registers, pad, variant_.pad_blocks, {0, variant_.iterations});
      fold<kRowBlocks>(core, registers.fold_keys, registers.fold_text, pad.blocks(), rows);
    });
    return digest_of(input, registers);
  }

  Variant variant_;
  std::size_t workers_;
  AesUnit unit_;
  std::vector<Scratchpad> pads_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const Settings& settings, int threads, AesUnit unit) {
  return std::make_unique<CpuBackend>(settings, threads, unit);
}

}  // namespace limbsmith::cryptonight
