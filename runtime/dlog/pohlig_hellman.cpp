#include "dlog/pohlig_hellman.hpp"

#include "dlog/baby_giant.hpp"
#include "support/parallel.hpp"

namespace limbsmith::dlog {
namespace {

bool needs_search(const Subgroup& subgroup) {
  return subgroup.prime > kMostBabyGiantCandidates && !subgroup.is_linear();
}

SearchProblem as_problem(const Equation& equation, const Subgroup& subgroup) {
  return {.modulus = equation.modulus,
          .base = equation.base,
          .target = equation.target,
          .order = subgroup.prime,
          .has_answer = subgroup.cyclic};
}

Integer or_unsolvable(const std::optional<Integer>& logarithm, const Subgroup& subgroup) {
  if (logarithm) return *logarithm;
  throw Unsolvable(
      "the target is outside the base's subgroup: its part of order {} is no power of the base's",
      subgroup.prime);
}

/// The logarithm in `equation`, whose base has the subgroup's prime as its order.
std::optional<Integer> digit(const Equation& equation, const Subgroup& subgroup,
                             SolverContext& context) {
  const auto& [modulus, base, target] = equation;
  if (NTL::IsOne(target)) return Integer(0);
  if (needs_search(subgroup)) {
    return context.answer(std::array{as_problem(equation, subgroup)})[0].value;
  }
  if (subgroup.prime <= kMostBabyGiantCandidates) {
    return baby_giant(modulus, base, target, NTL::conv<long>(subgroup.prime));
  }
  const Integer unit = modulus / subgroup.prime;
  return (target - 1) / unit * NTL::InvMod((base - 1) / unit, subgroup.prime) % subgroup.prime;
}

/// The logarithm in `equation`, whose base has the order prime^digits: the low half of the digits,
/// then the high half.
Integer logarithm(const Equation& equation, long digits, const Subgroup& subgroup,
                  SolverContext& context) {
  context.devices().monitor().advance(0);  // hundreds of small primes can take minutes
  if (digits == 1) return or_unsolvable(digit(equation, subgroup, context), subgroup);
  const long low_digits = digits / 2;
  const Integer radix = NTL::power(subgroup.prime, low_digits);
  const Integer low = logarithm(equation.raised(NTL::power(subgroup.prime, digits - low_digits)),
                                low_digits, subgroup, context);
  return low + radix * logarithm(equation.substituted(low, radix), digits - low_digits, subgroup,
                                 context);
}

void combine(Congruence& all, const Integer& logarithm, const Subgroup& subgroup) {
  if (!subgroup.equation.holds_for(logarithm)) {
    throw WrongResult("the logarithm in the subgroup of order {} fails its check",
                      subgroup.order());
  }
  NTL::CRT(all.residue, all.modulus, logarithm, subgroup.order());
}

}  // namespace

Congruence pohlig_hellman(std::span<const Subgroup> subgroups, SolverContext& context) {
  std::vector<SearchProblem> all_searches;
  std::vector<const Subgroup*> direct;    // need no search
  std::vector<const Subgroup*> shared;    // one search each, in shared launches
  std::vector<const Subgroup*> stepwise;  // one search for each digit, in turn
  for (const Subgroup& subgroup : subgroups) {
    if (!needs_search(subgroup) || NTL::IsOne(subgroup.equation.target)) {
      direct.push_back(&subgroup);
      continue;
    }
    (subgroup.exponent == 1 ? shared : stepwise).push_back(&subgroup);
    all_searches.insert(all_searches.end(), subgroup.exponent,
                        as_problem(subgroup.equation, subgroup));
  }

  Congruence all;
  const auto solve = [&](const Subgroup* subgroup) {
    return logarithm(subgroup->equation, subgroup->exponent, *subgroup, context);
  };
  std::vector<Integer> logarithms(direct.size());
  parallel_for(context.devices().threads(), direct.size(),
               [&](std::size_t i) { logarithms[i] = solve(direct[i]); });
  for (std::size_t i = 0; i < direct.size(); ++i) combine(all, logarithms[i], *direct[i]);

  context.budget(all_searches);
  std::vector<SearchProblem> problems;
  problems.reserve(shared.size());
  for (const Subgroup* subgroup : shared)
    problems.push_back(as_problem(subgroup->equation, *subgroup));
  const std::vector<Outcome> outcomes = context.answer(problems);
  for (std::size_t i = 0; i < shared.size(); ++i) {
    combine(all, or_unsolvable(outcomes[i].value, *shared[i]), *shared[i]);
  }
  for (const Subgroup* subgroup : stepwise) combine(all, solve(subgroup), *subgroup);
  return all;
}

}  // namespace limbsmith::dlog
