#include <algorithm>
#include <cstring>

#include "ecm/backend.hpp"
#include "ecm/ladder.hpp"
#include "numbers/cpu_field.hpp"
#include "numbers/narrow_field.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::ecm {
namespace {

constexpr double kSliceSeconds = 0.05;

template <class Field>
class CpuBackend final : public Backend {
 public:
  CpuBackend(const Integer& n, const Scalar& scalar, int threads)
      : field_(n),
        scalar_(scalar),
        threads_(threads),
        slice_steps_(1 + static_cast<std::uint64_t>(kSliceSeconds / estimate_step_seconds(n))) {}

  std::size_t batch_size() const override {
    constexpr std::uint64_t kMostCurvesEach = 64;
    return threads_ * std::clamp<std::uint64_t>(slice_steps_ / scalar_.bits, 1, kMostCurvesEach);
  }

  Points multiply(Curves curves, const StepCounter& count) override {
    const Stopwatch stopwatch;
    const std::size_t words = 2 * field_.zero().size();
    Points points{curves, words, std::vector<std::uint32_t>(2 * words * curves.count)};
    parallel_for(threads_, curves.count, [&](std::size_t curve) {
      const auto state = climb(curves.sigma(curve), count);
      for (std::size_t i = 0; i < 2; ++i) {
        std::memcpy(&points.coordinates[(2 * curve + i) * words], state.low[i].data(),
                    words * sizeof(std::uint32_t));
      }
    });
    points.seconds = stopwatch.seconds();
    return points;
  }

 private:
  using CpuLadder = Ladder<Field, WordConstant, BasePointTwo>;

  typename CpuLadder::State climb(std::uint32_t sigma, const StepCounter& count) const {
    Field field = field_;
    auto state = CpuLadder::start(field, {});
    for (std::uint64_t top = scalar_.bits; top > 0;) {
      const std::uint64_t steps = std::min(top, slice_steps_);
      CpuLadder::climb(field, {sigma}, {}, state, scalar_.words.data(), top, top - steps);
      top -= steps;
      count(static_cast<double>(steps));
    }
    return state;
  }

  Field field_;
  const Scalar& scalar_;
  int threads_;
  std::uint64_t slice_steps_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const Integer& n, const Scalar& scalar, int threads) {
  switch (n.size()) {
    case 1:
      return std::make_unique<CpuBackend<NarrowField<1>>>(n, scalar, threads);
    case 2:
      return std::make_unique<CpuBackend<NarrowField<2>>>(n, scalar, threads);
    case 3:
      return std::make_unique<CpuBackend<NarrowField<3>>>(n, scalar, threads);
    default:
      return std::make_unique<CpuBackend<CpuField>>(n, scalar, threads);
  }
}

}  // namespace limbsmith::ecm
