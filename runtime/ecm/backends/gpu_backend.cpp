#include <algorithm>
#include <optional>

#include "ecm/backends/backend.hpp"
#include "gpu/array.hpp"
#include "gpu/field.hpp"
#include "gpu/launch.hpp"
#include "gpu/shared_modulus.hpp"
#include "kernels/ecm/args.hpp"

namespace limbsmith::ecm {
namespace {

class GpuBackend final : public Backend {
 public:
  GpuBackend(Placement where, int threads)
      : device_(*where.device),
        image_(*where.image),
        threads_(threads),
        field_(image_.field),
        modulus_(where, gpu::Form::kLazy),
        ladder_(where, kLadderEntry),
        compute_(where, kComputeEntry),
        accumulate_(where, kAccumulateEntry) {
    if (image_.field.is_positional()) return;
    enter_.emplace(where, kEnterEntry);
    leave_.emplace(where, kLeaveEntry);
  }

  std::size_t batch_size() const override { return field_.values_in(ladder_.resident_threads()); }

  std::size_t cell_bytes(const Integer& /*n*/) const override {
    return image_.field.stored_words() * sizeof(std::uint32_t);
  }

  /// Half of the card is left to its other users.
  std::size_t room_bytes() override {
    return (device_.free_bytes() + cells_.size() * sizeof(std::uint32_t)) / 2;
  }

  void load(const CurveBatch& curve_batch, Cell cells) override {
    curve_batch_ = &curve_batch;
    const std::size_t threads = field_.threads_for(curve_batch.size());
    slots_ = field_.values_in(
        std::max({ladder_.padded(threads), compute_.padded(threads), accumulate_.padded(threads)}));
    cells_.reserve(cells * slots_ * image_.field.stored_words());
    if (enter_) numbers_.reserve(slots_ * field_.words());
    sigmas_.reserve(slots_);
    sigmas_.send(curve_batch.sigmas);
    if (image_.field.modulus_source == "thread") return send_moduli();
    parameters_ = modulus_.parameters_for(curve_batch.moduli.front());
  }

  void write(Cell cell, const Values& values) override {
    const Integer radix = field_.radix();
    const Column column = tabulate(
        [&](std::size_t curve) { return values(curve) * radix % curve_batch_->modulus(curve); });
    if (!enter_) return (*cells_).write(column.words, offset(cell, 0));
    (*numbers_).write(column.words);
    launch(*enter_, {cells(), cell, numbers_.get()});
  }

  Integer value(Cell cell, std::size_t curve) override {
    const Integer& n = curve_batch_->modulus(curve);
    const Integer stored = from_words(numbers_of(cell, curve, 1));
    return stored * NTL::InvMod(field_.radix() % n, n) % n;
  }

  Column read(Cell cell) override {
    return {field_.words(), numbers_of(cell, 0, curve_batch_->size())};
  }

  double run_ladder(const LadderRange& range) override {
    const std::uint64_t skipped = range.bottom / kWordBits;
    LadderRange sent = range;
    sent.scalar = scalar_.send({range.scalar + skipped, divide_up(range.top, kWordBits) - skipped});
    sent.top -= skipped * kWordBits;
    sent.bottom -= skipped * kWordBits;
    return launch(ladder_, {cells(), sent, sigmas_.get()});
  }

  double compute(std::span<const Product> products) override {
    return launch(compute_, {cells(), products_.send(products), products.size()});
  }

  double accumulate(std::span<const Pair> pairs) override {
    return launch(accumulate_, {cells(), pairs_.send(pairs), pairs.size()});
  }

 private:
  CellArray cells() const { return {cells_.get(), slots_}; }

  /// Times the field's radix.
  std::vector<std::uint32_t> numbers_of(Cell cell, std::size_t first_curve, std::size_t count) {
    if (!leave_) return (*cells_).read(offset(cell, first_curve), count * field_.words());
    launch(*leave_, {cells(), cell, numbers_.get()});
    return (*numbers_).read(first_curve * field_.words(), count * field_.words());
  }

  void send_moduli() {
    Column column{field_.words(), std::vector<std::uint32_t>(slots_ * field_.words())};
    for (std::size_t curve = 0; curve < curve_batch_->size(); ++curve) {
      column.set(curve, curve_batch_->modulus(curve));
    }
    parameters_ = gpu::FieldParameters::at(moduli_.send(column.words));
  }

  Column tabulate(const Values& values) const {
    constexpr std::size_t kCurvesToATask = 4096;
    const std::size_t curves = curve_batch_->size();
    Column column{field_.words(), std::vector<std::uint32_t>(curves * field_.words())};
    parallel_in_portions(threads_, curves, kCurvesToATask,
                         [&](std::size_t curve) { column.set(curve, values(curve)); });
    return column;
  }

  std::size_t offset(Cell cell, std::size_t curve) const {
    return (cell * slots_ + curve) * field_.words();
  }

  template <class Args>
  double launch(const gpu::Launcher<Args>& kernel, const Args& args) {
    return kernel(field_.threads_for(curve_batch_->size()), parameters_, args);
  }

  gpu::Device& device_;
  const gpu::Image& image_;
  int threads_;
  gpu::Field field_;  // for its shape alone
  gpu::SharedModulus modulus_;
  gpu::FieldParameters parameters_;
  gpu::Launcher<LadderArgs> ladder_;
  gpu::Launcher<ProgramArgs<Product>> compute_;
  gpu::Launcher<ProgramArgs<Pair>> accumulate_;
  std::optional<gpu::Launcher<ConversionArgs>> enter_, leave_;  // unless the field is positional

  const CurveBatch* curve_batch_ = nullptr;
  std::size_t slots_ = 0;  // the curves, padded to whole blocks
  gpu::Buffer<std::uint32_t> cells_{device_};
  gpu::Buffer<std::uint32_t> numbers_{device_};  // one cell's, on their way in or out
  gpu::Buffer<std::uint32_t> sigmas_{device_};
  gpu::Buffer<std::uint32_t> moduli_{device_};
  gpu::Buffer<std::uint32_t> scalar_{device_};
  gpu::Buffer<Product> products_{device_};
  gpu::Buffer<Pair> pairs_{device_};
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(Placement where, int threads) {
  return std::make_unique<GpuBackend>(where, threads);
}

}  // namespace limbsmith::ecm
