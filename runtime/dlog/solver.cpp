#include "dlog/solver.hpp"

#include <algorithm>
#include <utility>

#include "dlog/baby_giant.hpp"
#include "dlog/decomposition.hpp"
#include "dlog/hints.hpp"
#include "dlog/pohlig_hellman.hpp"
#include "dlog/walks/costs.hpp"

namespace limbsmith::dlog {
namespace {

constexpr std::string_view kNotInInterval = "no exponent in the interval gives the target";
constexpr std::string_view kInconsistent =
    "the target is outside the base's subgroup: its logarithms modulo the factors of the modulus "
    "contradict each other";

/// The least x >= low that solves the equation.
Integer solve_unbounded(const Equation& equation, const Integer& low, const Hints& hints,
                        SolverContext& context) {
  const auto [subgroups, obstacle] = decompose(equation, hints, context);
  if (obstacle) context.refuse_to_factor(obstacle->composite, obstacle->role);
  const Congruence found = pohlig_hellman(subgroups, context);
  if (!equation.holds_for(found.residue)) throw Unsolvable("{}", kInconsistent);
  return found.first_from(low);
}

/// Finds the least solution within an interval. Pohlig-Hellman thins the candidates out with the
/// primes that are cheaper than the interval itself, and one search covers those that remain.
class IntervalSolver {
 public:
  IntervalSolver(const Equation& equation, Interval interval, SolverContext& context)
      : equation_(equation), interval_(std::move(interval)), context_(context) {}

  Integer solve(const Hints& hints) {
    if (const Integer width = interval_.high - interval_.low; width < kMostBabyGiantCandidates) {
      return search_directly({}, interval_.low, width);
    }
    limit_factoring();
    const auto [subgroups, obstacle] = decompose(equation_, hints, context_);
    const auto [cheap, costly] = divide_by_cost(subgroups);
    const Congruence known = pohlig_hellman(cheap, context_);
    Integer first = known.first_from(interval_.low);
    if (first > interval_.high) throw Unsolvable("{}", kNotInInterval);
    const Integer width = (interval_.high - first) / known.modulus;

    if (costly.empty() && !obstacle) {
      if (!equation_.holds_for(first)) throw Unsolvable("{}", kInconsistent);
      return first;
    }
    if (width < kMostBabyGiantCandidates) return search_directly(known, first, width);
    if (!costly.empty()) return hop_in_subgroup(costly[0], known, first, width);

    // The rest of the order is unknown. If it is within the width, there may be several solutions.
    const Integer odd_part = equation_.modulus >> NTL::NumTwos(equation_.modulus);
    const Equation rest = equation_.substituted(first, known.modulus).reduced(odd_part);
    const SearchProblem kangaroos = problem(SearchProblem::Kind::kKangaroo, rest, width);
    context_.budget(std::array{problem(SearchProblem::Kind::kOrder, rest, width), kangaroos});
    if (const auto multiple = order_within(rest, width)) {
      return solve_with_order(hints, *multiple * known.modulus);
    }
    return conclude(context_.answer(std::array{kangaroos})[0].value, known, first);
  }

 private:
  static SearchProblem problem(SearchProblem::Kind kind, const Equation& equation,
                               const Integer& width) {
    return {.kind = kind,
            .modulus = equation.modulus,
            .base = equation.base,
            .target = equation.target,
            .width = width};
  }

  /// A subgroup is cheap if it is linear, or its prime is below the number of candidates left.
  std::pair<std::vector<Subgroup>, std::vector<Subgroup>> divide_by_cost(
      std::span<const Subgroup> ascending) const {
    std::vector<Subgroup> cheap;
    std::vector<Subgroup> costly;
    Integer width = interval_.high - interval_.low;
    for (const Subgroup& subgroup : ascending) {
      const bool is_cheap = subgroup.prime <= width || subgroup.is_linear();
      (is_cheap ? cheap : costly).push_back(subgroup);
      if (is_cheap) width /= subgroup.order();
    }
    return {cheap, costly};
  }

  /// Factoring may take about as long as kangaroos alone would.
  void limit_factoring() {
    const SearchProblem whole =
        problem(SearchProblem::Kind::kKangaroo, equation_, interval_.high - interval_.low);
    const int threads = context_.devices().threads();
    context_.limit_timeout(
        WalkCosts(equation_.modulus, false, threads).seconds(whole.expected_steps()));
  }

  /// A multiple of the base's order, if that is at most `width`. A search is blind to groups far
  /// smaller than it expects, since they may have no distinguished point; so the bound rises.
  std::optional<Integer> order_within(const Equation& equation, const Integer& width) {
    constexpr long kGrowth = 64;
    const auto& [modulus, base, target] = equation;
    if (const auto x =
            baby_giant(modulus, base, NTL::InvMod(base, modulus), kMostBabyGiantCandidates)) {
      return *x + 1;
    }
    std::vector<Integer> bounds;
    for (Integer bound = width; bound > kMostBabyGiantCandidates; bound /= kGrowth) {
      bounds.insert(bounds.begin(), bound);
    }
    for (const Integer& bound : bounds) {
      const SearchProblem test = problem(SearchProblem::Kind::kOrder, equation, bound);
      if (auto multiple = context_.answer(std::array{test})[0].value) return multiple;
    }
    return std::nullopt;
  }

  Integer solve_with_order(Hints hints, const Integer& order) {
    hints.order = order;
    context_.restore_timeout();
    Integer x = solve_unbounded(equation_, interval_.low, hints, context_);
    if (x > interval_.high) throw Unsolvable("{}", kNotInInterval);
    return x;
  }

  Integer search_directly(const Congruence& known, const Integer& first, const Integer& width) {
    const auto [modulus, base, target] = equation_.substituted(first, known.modulus);
    return conclude(baby_giant(modulus, base, target, NTL::conv<long>(width) + 1), known, first);
  }

  /// The subgroup's prime is above the width, so at most one candidate fits it.
  Integer hop_in_subgroup(const Subgroup& subgroup, const Congruence& known, const Integer& first,
                          const Integer& width) {
    const Equation part = subgroup.equation.raised(subgroup.order() / subgroup.prime);
    SearchProblem kangaroos =
        problem(SearchProblem::Kind::kKangaroo, part.substituted(first, known.modulus), width);
    kangaroos.order = subgroup.prime;
    context_.budget(std::array{kangaroos});
    return conclude(context_.answer(std::array{kangaroos})[0].value, known, first);
  }

  Integer conclude(const std::optional<Integer>& candidate, const Congruence& known,
                   const Integer& first) const {
    if (candidate) {
      if (Integer x = first + known.modulus * *candidate; equation_.holds_for(x)) return x;
    }
    throw Unsolvable("{}", kNotInInterval);
  }

  const Equation& equation_;
  Interval interval_;
  SolverContext& context_;
};

/// The modulus has a part whose primes all divide the base. From the exponent `tail` on, powers are
/// zero modulo that part, and only the other part tells them apart.
struct Tail {
  Tail(Integer modulus, const Integer& base) : unit_part(std::move(modulus)) {
    for (Integer common; (common = NTL::GCD(unit_part, base)) != 1; ++length) unit_part /= common;
  }

  Integer unit_part;
  long length = 0;
};

/// A short look for an answer just above `low`, which no group is too hard for.
std::optional<Integer> nearby_solution(const Equation& equation, const Integer& low) {
  constexpr long kAlwaysEasyBits = 64;
  const long candidates = NTL::NumBits(equation.modulus) > kAlwaysEasyBits ? 1L << 22 : 1;
  const auto [modulus, base, target] = equation.substituted(low, Integer(1));
  const auto offset = baby_giant(modulus, base, target, candidates);
  return offset ? std::optional(low + *offset) : std::nullopt;
}

Integer least_solution(const Instance& instance, SolverContext& context) {
  const Integer& n = instance.modulus;
  const Equation whole{n, instance.base % n, instance.target % n};
  const Tail tail(n, whole.base);
  const Equation units = whole.reduced(tail.unit_part);
  const Hints hints = checked_hints(instance, units);

  const auto& interval = instance.interval;
  const auto within = [&](const Integer& x) {
    if (interval && x > interval->high) throw Unsolvable("{}", kNotInInterval);
    return x;
  };
  Integer low = interval ? interval->low : Integer(0);
  if (low < 0 && tail.length > 0) low = 0;  // only a unit has negative powers
  for (Integer power = power_mod(whole.base, low, n); tail.length > 0 && low < tail.length; ++low) {
    if (power == whole.target) return within(low);
    NTL::MulMod(power, power, whole.base, n);
  }
  within(low);

  if (!NTL::divide(whole.target, n / units.modulus)) {
    throw Unsolvable(
        "the base's powers from exponent {} on are multiples of {}, and the target is not{}",
        tail.length, n / units.modulus, interval ? "" : "; nor is it an earlier power");
  }
  if (NTL::GCD(units.target, units.modulus) != 1) {
    throw Unsolvable(
        "the target shares the factor {} with the modulus, and no power of the base does",
        NTL::GCD(units.target, units.modulus));
  }
  if (units.modulus == 1) return low;
  if (const auto x = nearby_solution(units, low)) return within(*x);
  if (!interval) return solve_unbounded(units, low, hints, context);
  return IntervalSolver(units, {low, interval->high}, context).solve(hints);
}

}  // namespace

Solution solve(const Instance& instance, const SolverSettings& settings, DeviceSelector& devices,
               Random& random) {
  validate(instance);
  SolverContext context(settings, devices, random);
  Solution solution;
  try {
    solution.answer = least_solution(instance, context);
  } catch (const Unsolvable& proof) {
    solution.reason = proof.what();
    solution.miss_chance = context.miss_chance();
  }
  const Integer& n = instance.modulus;
  if (solution.answer && power_mod(instance.base, *solution.answer, n) != instance.target % n) {
    throw WrongResult("the answer {} fails its check", *solution.answer);
  }
  if (context.steps() == 0) devices.on_cpu("no subgroup needed a collision search");
  solution.steps = context.steps();
  return solution;
}

}  // namespace limbsmith::dlog
