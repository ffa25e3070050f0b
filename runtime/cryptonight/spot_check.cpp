#include <future>
#include <random>
#include <utility>

#include "cryptonight/backend.hpp"

namespace limbsmith::cryptonight {
namespace {

class SpotChecked final : public Backend {
 public:
  SpotChecked(std::unique_ptr<Backend> backend, const Variant& variant)
      : backend_(std::move(backend)), reference_(make_cpu_backend({.variant = variant}, 1)) {}

  std::size_t batch_size() const override { return backend_->batch_size(); }

  std::vector<Digest> hash(std::span<const State> inputs, const HashCounter& count) override {
    // The last has the highest addresses, and the warp that may not be full.
    const std::array<std::size_t, 2> samples{random_() % inputs.size(), inputs.size() - 1};
    auto recomputed = std::async(std::launch::async, [&] {
      return reference_->hash(std::array{inputs[samples[0]], inputs[samples[1]]},
                              [](double /*hashes*/) {});
    });
    std::vector<Digest> digests = backend_->hash(inputs, count);
    const std::vector<Digest> expected = recomputed.get();
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (digests[samples[i]] == expected[i]) continue;
      throw WrongResult("the GPU and the CPU disagree on hash {} of a batch of {}", samples[i] + 1,
                        inputs.size());
    }
    return digests;
  }

 private:
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Backend> reference_;
  std::random_device random_;
};

}  // namespace

std::unique_ptr<Backend> with_spot_checks(std::unique_ptr<Backend> backend,
                                          const Variant& variant) {
  return std::make_unique<SpotChecked>(std::move(backend), variant);
}

}  // namespace limbsmith::cryptonight
