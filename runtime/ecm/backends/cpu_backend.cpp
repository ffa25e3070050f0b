#include <algorithm>
#include <cstring>

#include "ecm/backends/backend.hpp"
#include "numbers/cpu_field.hpp"
#include "numbers/narrow_field.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::ecm {
namespace {

/// One curve's cells, with the field that suits its modulus.
class CpuCurve {
 public:
  virtual ~CpuCurve() = default;

  virtual std::span<mp_limb_t> limbs(Cell cell) = 0;
  virtual void run_ladder(const LadderRange& range, std::uint32_t sigma) = 0;
  virtual void compute(std::span<const Product> products) = 0;
  virtual void accumulate(std::span<const Pair> pairs) = 0;
};

template <class Field>
class CurveOver final : public CpuCurve {
 public:
  CurveOver(const Integer& n, Cell cells) : field_(n), cells_(cells, field_.zero()) {}

  std::span<mp_limb_t> limbs(Cell cell) override { return cells_[cell]; }

  void run_ladder(const LadderRange& range, std::uint32_t sigma) override {
    with_machine([&](const Machine& machine) { machine.run_ladder(range, sigma); });
  }

  void compute(std::span<const Product> products) override {
    with_machine(
        [&](const Machine& machine) { machine.compute(products.data(), products.size()); });
  }

  void accumulate(std::span<const Pair> pairs) override {
    with_machine([&](const Machine& machine) {
      machine.template accumulate<true>(pairs.data(), pairs.size());
    });
  }

 private:
  using Value = typename Field::Value;

  struct Row {
    Value* cells;

    void load(Value& r, Cell cell) const { r = cells[cell]; }
    void store(Cell cell, const Value& a) const { cells[cell] = a; }
  };

  using Machine = CurveMachine<Field, Row>;

  /// The field is copied, so that its scratch space shares no cache line with another thread's.
  void with_machine(const auto& work) {
    Field field = field_;
    work(Machine(field, {cells_.data()}));
  }

  Field field_;
  std::vector<Value> cells_;
};

std::unique_ptr<CpuCurve> make_cpu_curve(const Integer& n, Cell cells) {
  switch (n.size()) {
    case 1:
      return std::make_unique<CurveOver<NarrowField<1>>>(n, cells);
    case 2:
      return std::make_unique<CurveOver<NarrowField<2>>>(n, cells);
    case 3:
      return std::make_unique<CurveOver<NarrowField<3>>>(n, cells);
    default:
      return std::make_unique<CurveOver<CpuField>>(n, cells);
  }
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads) : threads_(threads) {}

  std::size_t batch_size() const override { return threads_; }
  std::size_t cell_bytes(const Integer& n) const override { return n.size() * sizeof(mp_limb_t); }
  std::size_t room_bytes() override { return std::size_t{1} << 28; }

  void load(const CurveBatch& curve_batch, Cell cells) override {
    curve_batch_ = &curve_batch;
    curves_.clear();
    for (std::size_t curve = 0; curve < curve_batch.size(); ++curve) {
      curves_.push_back(make_cpu_curve(curve_batch.modulus(curve), cells));
    }
  }

  void write(Cell cell, const Values& values) override {
    for_each_curve([&](std::size_t curve) {
      const auto entered = CpuField(curve_batch_->modulus(curve)).enter(values(curve));
      std::ranges::copy(entered, curves_[curve]->limbs(cell).begin());
    });
  }

  Integer value(Cell cell, std::size_t curve) override {
    const auto limbs = curves_[curve]->limbs(cell);
    return CpuField(curve_batch_->modulus(curve)).leave({limbs.begin(), limbs.end()});
  }

  Column read(Cell cell) override {
    const std::size_t width = 2 * std::ranges::max_element(curve_batch_->moduli)->size();
    Column column{width, std::vector<std::uint32_t>(width * curves_.size())};
    for (std::size_t curve = 0; curve < curves_.size(); ++curve) {
      const auto limbs = curves_[curve]->limbs(cell);
      std::memcpy(&column.words[curve * width], limbs.data(), limbs.size_bytes());
    }
    return column;
  }

  double run_ladder(const LadderRange& range) override {
    return for_each_curve(
        [&](std::size_t curve) { curves_[curve]->run_ladder(range, curve_batch_->sigmas[curve]); });
  }

  double compute(std::span<const Product> products) override {
    return for_each_curve([&](std::size_t curve) { curves_[curve]->compute(products); });
  }

  double accumulate(std::span<const Pair> pairs) override {
    return for_each_curve([&](std::size_t curve) { curves_[curve]->accumulate(pairs); });
  }

 private:
  double for_each_curve(const std::function<void(std::size_t)>& task) {
    const Stopwatch stopwatch;
    parallel_for(threads_, curves_.size(), task);
    return stopwatch.seconds();
  }

  int threads_;
  const CurveBatch* curve_batch_ = nullptr;
  std::vector<std::unique_ptr<CpuCurve>> curves_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(int threads) {
  return std::make_unique<CpuBackend>(threads);
}

}  // namespace limbsmith::ecm
