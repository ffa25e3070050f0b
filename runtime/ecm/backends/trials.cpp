// Checks and times ECM's kernels. On a GPU, the back end compares a curve with the CPU's.

#include <array>

#include "ecm/backends/backend.hpp"
#include "ecm/stages/scalar.hpp"
#include "gpu/timing.hpp"

namespace limbsmith::ecm {
namespace {

double run_random_ladder(Backend& backend, long bits, Random& random) {
  const Scalar scalar(random_odd(bits, random));
  return backend.run_ladder({.scalar = scalar.words.data(), .top = scalar.bits, .afresh = true});
}

void check_kernels(Placement where, const Integer& n) {
  Random random(1);
  const auto backend = make_backend(where, 1);
  CurveBatch curves;
  curves.add(n, 1U << 31, 100);
  backend->load(curves, kNamedCells);
  run_random_ladder(*backend, 24, random);
  backend->compute(std::array{Product{kProduct, {kLowX, kLowZ, 1}, {kHighX, kHighZ, -1}}});
  backend->accumulate(std::array{Pair{kLowX, kHighX}, Pair{kLowZ, kHighZ}});
}

double full_ladder_rate(Placement where, const Integer& n) {
  Random random(1);
  return ladder_rate(where, 1, n, random);
}

}  // namespace

constexpr KernelKind kOneNumberKernel{"ecm", check_kernels, full_ladder_rate};
constexpr KernelKind kManyNumbersKernel{"ecm_many", check_kernels, full_ladder_rate};

double ladder_rate(Placement where, int threads, const Integer& n, Random& random,
                   std::optional<std::size_t> curves) {
  const auto backend = make_backend(where, threads);
  CurveBatch batch;
  batch.add(n, 2 + random() % (1U << 31), curves.value_or(backend->batch_size()));
  backend->load(batch, kNamedCells);
  return static_cast<double>(batch.size()) *
         gpu::median_rate([&](long bits) { return run_random_ladder(*backend, bits, random); });
}

}  // namespace limbsmith::ecm
