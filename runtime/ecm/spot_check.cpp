#include <atomic>
#include <future>
#include <utility>

#include "ecm/backend.hpp"
#include "support/error.hpp"

namespace limbsmith::ecm {
namespace {

class SpotChecked final : public Backend {
 public:
  SpotChecked(std::unique_ptr<Backend> backend, const Integer& n, const Scalar& scalar)
      : backend_(std::move(backend)), reference_(make_cpu_backend(n, scalar, 1)), n_(n) {}

  std::size_t batch_size() const override { return backend_->batch_size(); }

  Points multiply(Curves curves, const StepCounter& count) override {
    const std::size_t sample = random_() % curves.count;
    std::atomic<bool> abandoned = false;
    auto expected = std::async(std::launch::async, [&] {
      return reference_->multiply({curves.sigma(sample), 1}, [&](double /*steps*/) {
        if (abandoned) throw Interrupted();
      });
    });
    try {
      Points points = backend_->multiply(curves, count);
      compare(points, sample, expected.get());
      return points;
    } catch (...) {
      abandoned = true;
      throw;
    }
  }

 private:
  /// The back ends scale their points differently, and (0 : 0) must not pass for any point.
  void compare(const Points& points, std::size_t sample, const Points& expected) const {
    const Integer cross = points.x(sample) * expected.z(0) - expected.x(0) * points.z(sample);
    if (NTL::divide(cross, n_) && NTL::GCD(points.z(sample), n_) == NTL::GCD(expected.z(0), n_)) {
      return;
    }
    throw WrongResult("the GPU and the CPU disagree on the curve with sigma 3:{} modulo {}",
                      points.curves.sigma(sample), n_);
  }

  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Backend> reference_;
  Integer n_;
  Random random_{std::random_device{}()};  // no result depends on it, so it takes no seed
};

}  // namespace

std::unique_ptr<Backend> with_spot_checks(std::unique_ptr<Backend> backend, const Integer& n,
                                          const Scalar& scalar) {
  return std::make_unique<SpotChecked>(std::move(backend), n, scalar);
}

}  // namespace limbsmith::ecm
