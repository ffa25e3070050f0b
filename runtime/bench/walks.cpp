#include "bench/walks.hpp"

#include <algorithm>
#include <cmath>

#include "bench/timing.hpp"
#include "dlog/random_groups.hpp"
#include "dlog/walks/backend.hpp"
#include "dlog/walks/costs.hpp"
#include "dlog/walks/scheduler.hpp"
#include "dlog/walks/slots.hpp"

namespace limbsmith::bench {

double walk_rate(const Integer& n, Placement where, int threads, Random& random) {
  using namespace dlog;
  constexpr int kRarityBits = 20;
  constexpr long kOrderBits = 80;  // no collision is awaited, so only the exponents' size matters
  constexpr std::size_t kSamples = 8;

  const std::size_t walks = walks_to_fill(where, threads);
  const Plan plan({.modulus = n,
                   .base = random_below(n, random),
                   .target = random_below(n, random),
                   .order = random_odd(kOrderBits, random)},
                  {random(), walks, kTagsToAChoice >> kRarityBits});
  const Multisets multisets(WalkCosts(n, where.device != nullptr, threads).fastest_depth());
  const auto backend =
      make_backend(n, multisets, {walks, 1, SearchSettings().buffer_points}, where, threads);
  backend->add_search(0, {plan, multisets, backend->words()});
  Slots slots(walks, random);
  while (slots.free_groups() > 0) slots.assign_group(0, [] { return std::nullopt; });
  backend->start(slots.take_changes());

  std::size_t checked = 0;
  double steps_a_round = 0;
  const auto run = [&](long rounds) {
    const LaunchOutput output = backend->launch(static_cast<int>(rounds));
    for (std::size_t i = 0; i < std::min(output.size(), kSamples); ++i, ++checked) {
      output.verify(random() % output.size(), plan);
    }
    steps_a_round = static_cast<double>(output.steps[0]) / static_cast<double>(rounds);
    return output.seconds;
  };
  const double rounds_a_second = median_rate(run);
  const double rate = rounds_a_second * steps_a_round;
  while (checked == 0) run(1 + static_cast<long>(rounds_a_second / 10));
  return rate;
}

CollisionStatistics measure_collisions(int words, std::size_t count, DeviceSelector& devices,
                                       Random& random) {
  using namespace dlog;
  const bool on_gpu = devices.place(WorkEstimate::unbounded("rho", words)).device != nullptr;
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
