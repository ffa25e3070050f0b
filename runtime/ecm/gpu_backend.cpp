#include <algorithm>
#include <optional>

#include "ecm/backend.hpp"
#include "gpu/array.hpp"
#include "gpu/field.hpp"
#include "gpu/launch.hpp"

namespace limbsmith::ecm {
namespace {

class GpuBackend final : public Backend {
 public:
  GpuBackend(const Integer& n, const Scalar& scalar, Placement where)
      : device_(*where.device),
        field_(where.image->field, gpu::Form::kLazy, n),
        kernel_(device_.load(*where.image, "ecm_ladder")),
        scalar_bits_(scalar.bits),
        scalar_(device_, std::span(scalar.words)) {}

  std::size_t batch_size() const override { return field_.values_in(kernel_.resident_threads()); }

  Points multiply(Curves curves, const StepCounter& count) override {
    const std::size_t threads = field_.threads_for(curves.count);
    reserve(field_.values_in(kernel_.padded(threads)));
    double seconds = 0;
    for (std::uint64_t top = scalar_bits_; top > 0;) {
      const std::uint64_t steps = std::min(top, pacer_.steps());
      const double took = gpu::launch(device_, kernel_, threads, field_.parameters(),
                                      results_->get(), others_->get(), curves.first_sigma,
                                      scalar_.get(), top, top - steps, top == scalar_bits_);
      if (steps == pacer_.steps()) pacer_.record(steps, took);
      seconds += took;
      top -= steps;
      count(static_cast<double>(steps * curves.count));
    }
    return {curves, field_.words(), results_->read(0, 2 * curves.count * field_.words()), seconds};
  }

 private:
  static constexpr std::uint64_t kFirstSteps = 32;

  void reserve(std::size_t curves) {
    const std::size_t words = 2 * curves * field_.words();
    if (results_ && results_->size() >= words) return;
    results_.emplace(device_, words);
    others_.emplace(device_, words);
    pacer_ = gpu::Pacer(kFirstSteps);
  }

  gpu::Device& device_;
  gpu::Field field_;
  gpu::Kernel kernel_;
  std::uint64_t scalar_bits_;
  gpu::Array<std::uint32_t> scalar_;
  std::optional<gpu::Array<std::uint32_t>> results_;
  std::optional<gpu::Array<std::uint32_t>> others_;
  gpu::Pacer pacer_{kFirstSteps};
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(const Integer& n, const Scalar& scalar, Placement where) {
  return std::make_unique<GpuBackend>(n, scalar, where);
}

}  // namespace limbsmith::ecm
