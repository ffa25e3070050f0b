#include <algorithm>
#include <map>

#include "dlog/walks/backend.hpp"
#include "gpu/array.hpp"
#include "gpu/field.hpp"
#include "gpu/launch.hpp"
#include "kernels/rho/args.hpp"

namespace limbsmith::dlog {
namespace {

using Words = gpu::Array<std::uint32_t>;

class GpuBackend final : public Backend {
 public:
  GpuBackend(const Integer& n, const Multisets& multisets, BackendSize size, Placement where)
      : device_(*where.device),
        field_(where.image->field, gpu::Form::kReduced, n),
        start_kernel_(where, kStartEntry),
        walk_kernel_(where, kAdvanceEntry),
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
    start_kernel_(field_.threads_for(labels.size()), field_.parameters(),
                  {.walks = walks(),
                   .newcomers = newcomers_.get(),
                   .count = static_cast<std::uint32_t>(labels.size()),
                   .walking = static_cast<std::uint32_t>(first_idle - sorted.begin()),
                   .count_bits = count_bits(labels)});
  }

  LaunchOutput launch(int rounds) override {
    counters_.write(std::vector<unsigned long long>(counters_.size()));
    const double seconds = walk_kernel_(field_.threads_for(used_slots_), field_.parameters(),
                                        {.walks = walks(),
                                         .count = used_slots_,
                                         .successors = successors_.get(),
                                         .depth = depth_,
                                         .rounds = rounds,
                                         .records = records_.get(),
                                         .capacity = size_.buffer_points,
                                         .counters = counters_.get()});
    const auto counters = counters_.read();
    const std::size_t stored = std::min<std::size_t>(counters[0], size_.buffer_points);
    return {words(),
            records_.read(0, stored * LaunchOutput::record_words(words())),
            {counters.begin() + 1, counters.end()},
            counters[0] > stored,
            seconds};
  }

  std::vector<Label> labels() override { return labels_.read(); }

 private:
  WalkArrays walks() const { return {tables_.get(), points_.get(), labels_.get()}; }

  gpu::Device& device_;
  gpu::Field field_;
  gpu::Launcher<StartArgs> start_kernel_;
  gpu::Launcher<AdvanceArgs> walk_kernel_;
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
  gpu::Array<unsigned long long> counters_;
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(const Integer& n, const Multisets& multisets,
                                          BackendSize size, Placement where) {
  return std::make_unique<GpuBackend>(n, multisets, size, where);
}

}  // namespace limbsmith::dlog
