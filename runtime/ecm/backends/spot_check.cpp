#include <algorithm>
#include <future>
#include <utility>

#include "ecm/backends/backend.hpp"
#include "support/error.hpp"

namespace limbsmith::ecm {
namespace {

class SpotChecked final : public Backend {
 public:
  explicit SpotChecked(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

  std::size_t batch_size() const override { return backend_->batch_size(); }
  std::size_t cell_bytes(const Integer& n) const override { return backend_->cell_bytes(n); }
  std::size_t room_bytes() override { return backend_->room_bytes(); }
  Integer value(Cell cell, std::size_t curve) override { return backend_->value(cell, curve); }
  Column read(Cell cell) override { return backend_->read(cell); }

  void load(const CurveBatch& curve_batch, Cell cells) override {
    sample_ = random_() % curve_batch.size();
    alone_ = {};
    alone_.add(curve_batch.modulus(sample_), curve_batch.sigmas[sample_], 1);
    reference_->load(alone_, cells);
    backend_->load(curve_batch, cells);
  }

  void write(Cell cell, const Values& values) override {
    backend_->write(cell, values);
    tell_reference(cell, values(sample_));
  }

  double run_ladder(const LadderRange& range) override {
    const double seconds = on_both([&](Backend& backend) { return backend.run_ladder(range); });
    check_point(kLowX, kLowZ);
    check_point(kHighX, kHighZ);
    return seconds;
  }

  double compute(std::span<const Product> products) override {
    const double seconds = on_both([&](Backend& backend) { return backend.compute(products); });
    constexpr std::size_t kChecked = 7;  // reaches both points of a ladder's last step
    for (const Product& late : products.last(std::min(kChecked, products.size()))) {
      check_cell(late.to);
    }
    return seconds;
  }

  double accumulate(std::span<const Pair> pairs) override {
    const double seconds = on_both([&](Backend& backend) { return backend.accumulate(pairs); });
    check_cell(kProduct);
    return seconds;
  }

 private:
  double on_both(const std::function<double(Backend&)>& work) {
    auto reference = std::async(std::launch::async, work, std::ref(*reference_));
    const double seconds = work(*backend_);
    reference.get();
    return seconds;
  }

  /// The ladders scale their points differently, and (0 : 0) must not pass for any point.
  /// The reference then adopts the scale, so that what follows from the point is equal.
  void check_point(Cell x_cell, Cell z_cell) {
    const Integer& n = alone_.modulus(0);
    const Integer x = value(x_cell, sample_);
    const Integer z = value(z_cell, sample_);
    const Integer expected_z = reference_->value(z_cell, 0);
    require(NTL::divide(x * expected_z - reference_->value(x_cell, 0) * z, n) &&
            NTL::GCD(z, n) == NTL::GCD(expected_z, n));
    tell_reference(x_cell, x);
    tell_reference(z_cell, z);
  }

  void check_cell(Cell cell) { require(value(cell, sample_) == reference_->value(cell, 0)); }

  void tell_reference(Cell cell, const Integer& value) {
    reference_->write(cell, [&](std::size_t /*curve*/) { return value; });
  }

  void require(bool agreement) const {
    if (agreement) return;
    throw WrongResult("the GPU and the CPU disagree on curve {} of a batch, modulo {}", sample_,
                      alone_.modulus(0));
  }

  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Backend> reference_ = make_cpu_backend(1);
  std::size_t sample_ = 0;
  CurveBatch alone_;
  Random random_{std::random_device{}()};  // no result depends on it, so it takes no seed
};

}  // namespace

std::unique_ptr<Backend> with_spot_checks(std::unique_ptr<Backend> backend) {
  return std::make_unique<SpotChecked>(std::move(backend));
}

}  // namespace limbsmith::ecm
