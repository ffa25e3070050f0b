// Checks and times the batch calls' kernels. Each run compares samples with GMP.

#include <numeric>

#include "batch/gpu_backend.hpp"
#include "gpu/timing.hpp"

namespace limbsmith::batch {
namespace {

/// The kernel's seconds for `count` items.
double run_trial(Operation operation, Placement where, const Integer& n, std::size_t count,
                 long y_bits) {
  Random random(1);
  const mpz_class modulus = to_gmp(n);
  const bool is_shared = where.image->field.modulus_source != "thread";
  const std::vector<mpz_class> moduli(is_shared ? 0 : count, modulus);
  std::vector<mpz_class> numbers(count, to_gmp(random_below(n, random)));
  std::vector<std::size_t> items(count);
  std::iota(items.begin(), items.end(), 0);
  for (const std::size_t item : items) numbers[item] += item;
  const Operands xs(numbers);
  const Operands ys(to_gmp(random_odd(y_bits, random)));
  const Operands ns = is_shared ? Operands(modulus) : Operands(moduli);
  std::vector<mpz_class> results(count);
  Monitor silent;
  return run_on_gpu({operation, xs, ys, ns}, items, where, 1, results, silent);
}

void check_operations(Placement where, const Integer& n) {
  constexpr std::size_t kItems = 40;
  run_trial(Operation::kPower, where, n, kItems, 24);
  if (!where.image->field.is_positional()) return;  // it has nothing but the power
  run_trial(Operation::kMultiply, where, n, kItems, NTL::NumBits(n));
  run_trial(Operation::kInvert, where, n, kItems, 1);
}

double power_rate(Placement where, const Integer& n) {
  // Whole rounds of the card, whether it holds one, two or three blocks on a multiprocessor.
  const std::size_t count = std::size_t{6} * where.device->card().multiprocessors *
                            gpu::kBlockThreads / where.image->field.lanes;
  std::array<double, 3> seconds{};
  for (double& each : seconds) each = run_trial(Operation::kPower, where, n, count, 512);
  return static_cast<double>(count) / gpu::median(seconds);
}

}  // namespace

constexpr KernelKind kSharedModulusKernel{"batch", check_operations, power_rate};
constexpr KernelKind kOwnModuliKernel{"batch_many", check_operations, power_rate};

}  // namespace limbsmith::batch
