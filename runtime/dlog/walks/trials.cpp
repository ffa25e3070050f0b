// Checks and times the walks' kernels.

#include <algorithm>

#include "dlog/walks/backend.hpp"
#include "dlog/walks/costs.hpp"
#include "dlog/walks/settings.hpp"
#include "dlog/walks/slots.hpp"
#include "gpu/timing.hpp"

namespace limbsmith::dlog {
namespace {

/// Walks of a random problem, whose points are sampled and checked.
class TrialWalks {
 public:
  struct Shape {
    std::size_t walks;
    int depth;
    int rarity_bits;
    std::size_t buffer_points;
  };

  TrialWalks(Placement where, int threads, const Integer& n, Shape shape, Random& random)
      : random_(random),
        plan_({.modulus = n,
               .base = random_below(n, random),
               .target = random_below(n, random),
               .order = random_odd(kOrderBits, random)},
              {random(), shape.walks, kTagsToAChoice >> shape.rarity_bits}),
        multisets_(shape.depth),
        backend_(
            make_backend(n, multisets_, {shape.walks, 1, shape.buffer_points}, where, threads)) {
    backend_->add_search(0, {plan_, multisets_, backend_->words()});
    Slots slots(shape.walks, random);
    while (slots.free_groups() > 0) slots.assign_group(0, [] { return std::nullopt; });
    backend_->start(slots.take_changes());
  }

  LaunchOutput run(long rounds) {
    constexpr std::size_t kSamples = 4;
    LaunchOutput output = backend_->launch(static_cast<int>(rounds));
    for (std::size_t i = 0; i < std::min(output.size(), kSamples); ++i) {
      output.verify(random_() % output.size(), plan_);
      has_checked_ = true;
    }
    return output;
  }

  bool has_checked() const { return has_checked_; }

 private:
  static constexpr long kOrderBits = 80;  // no collision is awaited, so only the size matters

  Random& random_;
  Plan plan_;
  Multisets multisets_;
  std::unique_ptr<Backend> backend_;
  bool has_checked_ = false;
};

void check_walks(Placement where, const Integer& n) {
  Random random(1);
  TrialWalks walks(where, 1, n, {kWalksToAGroup, 2, 3, 1024}, random);
  walks.run(16);
  if (!walks.has_checked()) throw WrongResult("a new kernel's walks reach no distinguished point");
}

double full_walk_rate(Placement where, const Integer& n) {
  Random random(1);
  return walk_rate(where, 1, n, random);
}

}  // namespace

constexpr KernelKind kWalkKernel{"rho", check_walks, full_walk_rate};

double walk_rate(Placement where, int threads, const Integer& n, Random& random) {
  const int depth = WalkCosts(n, where.on_gpu(), threads).fastest_depth();
  TrialWalks walks(where, threads, n,
                   {walks_to_fill(where, threads), depth, 20, SearchSettings().buffer_points},
                   random);
  double steps_a_round = 0;
  const double rounds_a_second = gpu::median_rate([&](long rounds) {
    const LaunchOutput output = walks.run(rounds);
    steps_a_round = static_cast<double>(output.steps[0]) / static_cast<double>(rounds);
    return output.seconds;
  });
  while (!walks.has_checked()) walks.run(1 + static_cast<long>(rounds_a_second / 10));
  return rounds_a_second * steps_a_round;
}

}  // namespace limbsmith::dlog
