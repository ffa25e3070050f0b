#include "bench/walks.hpp"

#include <algorithm>
#include <cmath>

#include "dlog/random_groups.hpp"
#include "dlog/walks/backend.hpp"
#include "dlog/walks/scheduler.hpp"

namespace limbsmith::bench {

CollisionStatistics measure_collisions(int words, std::size_t count, DeviceSelector& devices,
                                       Random& random) {
  using namespace dlog;
  const bool on_gpu = devices.place(WorkEstimate::on_gpu(kWalkKernel, words)).on_gpu();
  const long modulus_bits = long{kWordBits} * words;
  const long order_bits = std::min(on_gpu ? 50L : 36L, modulus_bits - 10);
  const PrimeSubgroup group = random_prime_subgroup(modulus_bits, order_bits, random);
  std::vector<SearchProblem> problems(count);
  std::ranges::generate(problems, [&] { return group.random_problem(random); });

  // These keep the steps after the collision near 2% of all.
  SearchSettings settings{.shortest_launch_seconds = 0};
  settings.walks = on_gpu ? 4 * kWalksToAGroup : kWalksToAGroup;
  settings.rarity =
      std::max(2.0, problems[0].expected_steps() / 100 / static_cast<double>(*settings.walks));

  const double root = std::sqrt(NTL::conv<double>(group.order));
  double sum = 0;
  double squares = 0;
  for (const Outcome& outcome : answer(problems, settings, devices, random)) {
    sum += outcome.steps / root;
    squares += std::pow(outcome.steps / root, 2);
  }
  const auto samples = static_cast<double>(count);
  const double mean = sum / samples;
  return {order_bits, mean, std::sqrt((squares / samples - mean * mean) / (samples - 1))};
}

}  // namespace limbsmith::bench
