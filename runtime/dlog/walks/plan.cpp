#include "dlog/walks/plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace limbsmith::dlog {
namespace {

using Kind = SearchProblem::Kind;

/// A herd starts within this share of the interval.
constexpr long kHerdSpread = 16;

/// Walks with eight multipliers collide at about 5/6 of the rate of random ones. Bounds use less.
constexpr double kCollisionRate = 0.75;

Integer mean_jump(const SearchProblem& problem, const WalkDesign& design) {
  return NTL::SqrRoot(problem.width) * to_integer(design.walks) / 4 + 1;
}

}  // namespace

Plan::Plan(SearchProblem problem, WalkDesign design)
    : problem_(std::move(problem)), design_(design) {
  Random random(design_.seed);
  switch (problem_.kind) {
    case Kind::kRho:
      draw_uniformly(*problem_.order, true, random);
      break;
    case Kind::kKangaroo:
      draw_kangaroos(random);
      break;
    case Kind::kOrder:  // wide enough to be uniform modulo the order, yet easy to factor
      draw_uniformly(problem_.width << 10, false, random);
      break;
  }
  do {
    scrambler_ = random_below(problem_.modulus, random);
  } while (NTL::GCD(scrambler_, problem_.modulus) != 1);
}

void Plan::draw_uniformly(const Integer& bound, bool with_target, Random& random) {
  const auto draw = [&] {
    return Exponents{random_below(bound, random),
                     with_target ? random_below(bound, random) : Integer(0)};
  };
  std::ranges::generate(seed_factors_, draw);
  std::ranges::generate(multipliers_, draw);
}

/// Tame kangaroos start just past the interval's middle, and wild ones as far past the answer.
void Plan::draw_kangaroos(Random& random) {
  origin_.of_base = problem_.width / 2;
  for (Exponents& factor : seed_factors_) {
    factor.of_base = random_below(problem_.width / (kHerdSpread * kLabelBits) + 2, random);
  }
  seed_factors_[0] = {-origin_.of_base, Integer(1)};

  const Integer total = mean_jump(problem_, design_) * kMultipliers;
  for (Integer common; common != 1;) {  // a common factor would keep some walks apart for good
    Integer drawn;
    for (Exponents& jump : multipliers_) drawn += jump.of_base = random_below(total, random) + 1;
    common = 0;
    for (Exponents& jump : multipliers_) {
      jump.of_base = jump.of_base * total / drawn + 1;
      common = NTL::GCD(common, jump.of_base);
    }
  }
}

Integer Plan::element(const Exponents& exponents) const {
  const Integer& n = problem_.modulus;
  return NTL::MulMod(power_mod(problem_.base, exponents.of_base, n),
                     power_mod(problem_.target, exponents.of_target, n), n);
}

Exponents Plan::exponents_of(const Path& path) const {
  Exponents sum = origin_;
  const auto add = [&](const Exponents& term, std::uint64_t times) {
    sum.of_base += term.of_base * to_integer(times);
    sum.of_target += term.of_target * to_integer(times);
  };
  for (int bit = 0; bit < kLabelBits; ++bit) add(seed_factors_[bit], path.seed >> bit & 1);
  for (int j = 0; j < kMultipliers; ++j) add(multipliers_[j], path.counts[j]);
  return sum;
}

std::optional<Outcome> Plan::conclude(const Path& first, const Path& second) const {
  const Exponents a = exponents_of(first);
  const Exponents b = exponents_of(second);
  // base^u = target^v
  const Integer u = a.of_base - b.of_base;
  const Integer v = b.of_target - a.of_target;
  const auto& order = problem_.order;

  if (problem_.kind == Kind::kOrder) {
    return NTL::IsZero(u) ? std::nullopt : std::optional(Outcome{NTL::abs(u)});
  }
  if (NTL::IsZero(order ? v % *order : v)) return std::nullopt;
  const Integer x = order ? u * NTL::InvMod(v % *order, *order) % *order : u / v;
  if (problem_.kind == Kind::kRho || (x >= 0 && x <= problem_.width)) return Outcome{x};
  // x is a logarithm outside the interval. Only a known order rules out another one inside.
  return order ? std::optional(Outcome{}) : std::nullopt;
}

double Plan::miss_chance(double steps, double tail) const {
  if (problem_.has_answer) return 1;
  const auto walks = static_cast<double>(design_.walks);
  const double shown = std::max(0.0, steps - 2 * walks * tail);
  double collisions = 0;
  if (problem_.kind == Kind::kKangaroo) {
    // Once the herds' tracks overlap, each wild step lands on a tame one at their density.
    const auto jump = NTL::conv<double>(mean_jump(problem_, design_) + 1);
    const double apart = NTL::conv<double>(problem_.width) * (0.5 + 1.0 / kHerdSpread);
    const double wild_steps = std::max(0.0, shown - walks * apart / jump) / 2;
    collisions = wild_steps * walks / 2 / jump;
  } else {
    const Integer& size = problem_.kind == Kind::kRho ? *problem_.order : problem_.width;
    collisions = shown * shown / 2 / NTL::conv<double>(size);
  }
  return std::exp(-kCollisionRate * collisions);
}

}  // namespace limbsmith::dlog
