#include "bench/powers.hpp"

#include <algorithm>
#include <array>

#include "batch/run.hpp"
#include "gpu/timing.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::bench {
namespace {

constexpr std::size_t kMostPowers = 2'000'000;

/// Random, and all different but for long arrays.
std::vector<mpz_class> odd_numbers(std::size_t count, long bits, Random& random) {
  constexpr std::size_t kDistinct = 1021;
  std::vector<mpz_class> numbers(count);
  for (std::size_t i = 0; i < count; ++i) {
    numbers[i] = i < kDistinct ? to_gmp(random_odd(bits, random)) : numbers[i - kDistinct];
  }
  return numbers;
}

}  // namespace

PowerRates power_rates(int words, Moduli moduli, Placement where, int threads, Random& random) {
  const bool on_gpu = where.on_gpu();
  Monitor silent;
  const long bits = long{kWordBits} * words;
  const auto median_rates = [&](std::size_t count) {
    const auto bases = odd_numbers(count, bits - 1, random);
    const auto exponents = odd_numbers(count, bits, random);
    const auto ns = odd_numbers(moduli == Moduli::kShared ? 1 : count, bits, random);
    std::array<double, 3> kernels{};
    std::array<double, 3> calls{};
    for (std::size_t run = 0; run < calls.size(); ++run) {
      const Stopwatch stopwatch;
      const auto outcome = batch::run(
          {batch::Operation::kPower, bases, exponents,
           moduli == Moduli::kShared ? Operands(ns[0]) : Operands(ns)},
          threads, [&](const WorkEstimate& /*estimate*/) { return where; }, silent);
      calls[run] = static_cast<double>(count) / stopwatch.seconds();
      kernels[run] = on_gpu ? static_cast<double>(count) / outcome.kernel_seconds : calls[run];
    }
    return PowerRates{gpu::median(kernels), gpu::median(calls)};
  };

  // Whole rounds of a block for each multiprocessor, or of an item for each thread.
  const std::size_t round =
      on_gpu ? where.device->card().multiprocessors * gpu::kBlockThreads / where.image->field.lanes
             : threads;
  const double rounds =
      (on_gpu ? 0.4 : 0.05) * median_rates(round).kernels / static_cast<double>(round);
  return median_rates(
      round * std::clamp<std::size_t>(static_cast<std::size_t>(rounds), 1, kMostPowers / round));
}

}  // namespace limbsmith::bench
