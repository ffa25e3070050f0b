#include <algorithm>
#include <map>

#include "dlog/walks/backend.hpp"
#include "gpu/array.hpp"
#include "gpu/field.hpp"
#include "gpu/launch.hpp"

namespace limbsmith::dlog {
namespace {

using Words = gpu::Array<std::uint32_t>;

/// As in the generated header.
struct PointBuffer {
  std::uint32_t* records;
  std::uint64_t* count;
  std::uint64_t capacity;
};

class GpuBackend final : public Backend {
 public:
  GpuBackend(const Integer& n, const Multisets& multisets, BackendSize size, Placement where)
      : device_(*where.device),
        field_(where.image->field, gpu::Form::kReduced, n),
        start_kernel_(device_.load(*where.image, "rho_start")),
        walk_kernel_(device_.load(*where.image, "rho_walk")),
        depth_(multisets.depth),
        size_(size),
        successors_(device_, std::span(multisets.successors)),
        tables_(device_, size.searches),
        points_(device_, size.walks * words()),
        labels_(device_, size.walks),
        newcomers_(device_, size.walks),
        records_(device_, size.buffer_points * LaunchOutput::record_words(words())),
        counters_(device_, 1 + size.searches) {
    labels_.write(std::vector<Label>(size.walks, {{}, Label::kIdle, 0}));
  }

  std::size_t words() const override { return field_.words(); }

  void add_search(std::uint32_t search, TableData data) override {
    auto& arrays = arrays_[search];
    const auto upload = [&](std::span<const std::uint32_t> table) {
      return arrays.emplace_back(device_, table).get();
    };
    const Tables<std::uint32_t> tables{upload(data.starts), upload(data.products),
                                       upload(data.expansions), data.threshold};
    tables_.write({&tables, 1}, search);
  }

  void remove_search(std::uint32_t search) override { arrays_.erase(search); }

  void start(std::span<const Label> labels) override {
    if (labels.empty()) return;
    for (const Label& label : labels) used_slots_ = std::max(used_slots_, label.slot + 1);
    std::vector<Label> sorted(labels.begin(), labels.end());
    const auto first_idle = std::partition(sorted.begin(), sorted.end(), [](const Label& each) {
      return each.search != Label::kIdle;
    });
    newcomers_.write(sorted);
    gpu::launch(device_, start_kernel_, field_.threads_for(labels.size()), field_.parameters(),
                tables_.get(), points_.get(), labels_.get(), newcomers_.get(),
                static_cast<std::uint32_t>(labels.size()),
                static_cast<std::uint32_t>(first_idle - sorted.begin()), count_bits(labels));
  }

  LaunchOutput launch(int rounds) override {
    counters_.write(std::vector<std::uint64_t>(counters_.size()));
    const PointBuffer buffer{records_.get(), counters_.get(), size_.buffer_points};
    const double seconds =
        gpu::launch(device_, walk_kernel_, field_.threads_for(used_slots_), field_.parameters(),
                    tables_.get(), points_.get(), labels_.get(), used_slots_, successors_.get(),
                    depth_, rounds, buffer, counters_.get() + 1);
    const std::vector<std::uint64_t> counters = counters_.read();
    const std::size_t stored = std::min(counters[0], size_.buffer_points);
    return {words(),
            records_.read(0, stored * LaunchOutput::record_words(words())),
            {counters.begin() + 1, counters.end()},
            counters[0] > stored,
            seconds};
  }

  std::vector<Label> labels() override { return labels_.read(); }

 private:
  gpu::Device& device_;
  gpu::Field field_;
  gpu::Kernel start_kernel_;
  gpu::Kernel walk_kernel_;
  int depth_;
  BackendSize size_;
  std::uint32_t used_slots_ = 0;
  Words successors_;
  std::map<std::uint32_t, std::vector<Words>> arrays_;
  gpu::Array<Tables<std::uint32_t>> tables_;
  Words points_;
  gpu::Array<Label> labels_;
  gpu::Array<Label> newcomers_;
  Words records_;
  gpu::Array<std::uint64_t> counters_;  // the buffer's count, then each search's steps
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(const Integer& n, const Multisets& multisets,
                                          BackendSize size, Placement where) {
  return std::make_unique<GpuBackend>(n, multisets, size, where);
}

}  // namespace limbsmith::dlog
