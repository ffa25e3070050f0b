#include "dlog/decomposition.hpp"

#include <algorithm>
#include <map>

#include "numbers/factors.hpp"
#include "numbers/primality.hpp"

namespace limbsmith::dlog {
namespace {

using Visit = std::function<void(const Power& prime_power, const Equation& part)>;

Integer product_of(std::span<const Power> powers) {
  std::vector<Integer> values;
  for (const Power& power : powers) values.push_back(NTL::power(power.base, power.exponent));
  return product(values);
}

std::vector<Power> as_powers(std::span<const Integer> primes) {
  std::map<Integer, long> counts;
  for (const Integer& prime : primes) ++counts[prime];
  std::vector<Power> powers;
  powers.reserve(counts.size());
  for (const auto& [prime, count] : counts) powers.push_back({prime, count});
  return powers;
}

/// Visits the equation raised to the product of all the powers but one, for each in turn.
void project(const Equation& equation, std::span<const Power> powers, Monitor& monitor,
             const Visit& visit) {
  monitor.advance(0);
  if (powers.size() <= 1) {
    if (!powers.empty()) visit(powers[0], equation);
    return;
  }
  const auto low = powers.first(powers.size() / 2);
  const auto high = powers.subspan(low.size());
  project(equation.raised(product_of(high)), low, monitor, visit);
  project(equation.raised(product_of(low)), high, monitor, visit);
}

class Decomposer {
 public:
  Decomposer(const Equation& equation, const Hints& hints, SolverContext& context)
      : equation_(equation), order_(hints.order), context_(context) {
    for (const auto* factors : {&hints.order_factors, &hints.modulus_factors}) {
      for (const Integer& factor : *factors) context_.learn(as_perfect_power(factor).base);
    }
  }

  Decomposition run() {
    for (const Power& piece : split_modulus()) add_piece(piece);
    for (auto& [prime, subgroup] : subgroups_) result_.subgroups.push_back(std::move(subgroup));
    return std::move(result_);
  }

 private:
  /// Factors a multiple of the base's order, as far as the base has the primes.
  SolverContext::Factors factor_order(const Equation& equation, const Integer& multiple) {
    return context_.factor(multiple, [&](const Integer& rest) {
      return NTL::IsOne(power_mod(equation.base, multiple / rest, equation.modulus));
    });
  }

  /// With the order known, the modulus need not split; but the order's primes often split it, as
  /// each one's part of the base is 1 modulo the factors whose order lacks that prime.
  std::vector<Power> split_modulus() {
    const Integer& n = equation_.modulus;
    auto [divisors, rest] = context_.factor(n, [&](const Integer&) { return order_.has_value(); });
    if (order_ && rest > 1) {
      const auto [primes, unknown] = factor_order(equation_, *order_);
      const Equation part{rest, power_mod(equation_.base, unknown, rest), Integer(1)};
      project(part, as_powers(primes), monitor_,
              [&, &divisors = divisors](const Power& power, const Equation& projection) {
                divisors.push_back(NTL::GCD(projection.base - 1, projection.modulus));
                divisors.push_back(NTL::GCD(power.base, n));
              });
    }
    return split_coprime(n, divisors);
  }

  void add_piece(const Power& piece) {
    const Equation equation = equation_.reduced(NTL::power(piece.base, piece.exponent));
    const bool is_prime = is_probable_prime(piece.base, monitor_);
    if (!is_prime && !order_) {
      if (!NTL::IsOne(equation.base)) result_.obstacle = {piece.base, "the modulus"};
      return;
    }
    Integer multiple = order_.value_or(Integer(0));
    if (is_prime) {
      context_.learn(piece.base);
      multiple = NTL::GCD(multiple, equation.modulus / piece.base * (piece.base - 1));
    }
    require_order_to_divide(equation, multiple);

    const auto [primes, unknown] = factor_order(equation, multiple);
    if (!NTL::IsOne(power_mod(equation.base, multiple / unknown, equation.modulus))) {
      result_.obstacle = {unknown, "the order"};
    }
    project(equation.raised(unknown), as_powers(primes), monitor_,
            [&](const Power& power, const Equation& part) {
              // Only the piece's own prime needs its higher powers.
              const bool own = NTL::divide(piece.base, power.base);
              add_subgroup({own ? part : part.reduced(piece.base), power.base, 0,
                            is_prime && piece.base != 2});
            });
  }

  void add_subgroup(Subgroup subgroup) {
    Equation rest = subgroup.equation;
    for (; !NTL::IsOne(rest.base); ++subgroup.exponent) {
      monitor_.advance(0);
      rest = rest.raised(subgroup.prime);
    }
    require_order_to_divide(rest, Integer(1));
    if (subgroup.exponent == 0) return;
    const auto merit = [](const Subgroup& candidate) {
      return std::tuple(candidate.exponent, candidate.cyclic,
                        -NTL::NumBits(candidate.equation.modulus));
    };
    const auto [kept, is_new] = subgroups_.try_emplace(subgroup.prime, subgroup);
    if (merit(subgroup) > merit(kept->second)) kept->second = subgroup;
  }

  static void require_order_to_divide(const Equation& equation, const Integer& multiple) {
    if (NTL::IsOne(power_mod(equation.target, multiple, equation.modulus))) return;
    throw Unsolvable(
        "the target is outside the base's subgroup: its order does not divide the base's");
  }

  const Equation& equation_;
  std::optional<Integer> order_;
  SolverContext& context_;
  Monitor& monitor_ = context_.devices().monitor();
  std::map<Integer, Subgroup> subgroups_;
  Decomposition result_;
};

}  // namespace

Equation Equation::raised(const Integer& exponent) const {
  return {modulus, power_mod(base, exponent, modulus), power_mod(target, exponent, modulus)};
}

Equation Equation::reduced(const Integer& divisor) const {
  return {divisor, base % divisor, target % divisor};
}

Equation Equation::substituted(const Integer& first, const Integer& stride) const {
  return {modulus, power_mod(base, stride, modulus),
          NTL::MulMod(target, power_mod(base, -first, modulus), modulus)};
}

Decomposition decompose(const Equation& equation, const Hints& hints, SolverContext& context) {
  return Decomposer(equation, hints, context).run();
}

}  // namespace limbsmith::dlog
