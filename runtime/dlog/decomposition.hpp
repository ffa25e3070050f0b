#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dlog/instance.hpp"
#include "dlog/solver_context.hpp"

namespace limbsmith::dlog {

/// base^x = target among the units modulo `modulus` >= 2. All three are reduced.
struct Equation {
  Integer modulus;
  Integer base;
  Integer target;

  /// With both sides raised to a power.
  Equation raised(const Integer& exponent) const;
  /// Modulo a divisor of the modulus.
  Equation reduced(const Integer& divisor) const;
  /// The equation for y, where x = first + stride * y.
  Equation substituted(const Integer& first, const Integer& stride) const;
  bool holds_for(const Integer& x) const { return power_mod(base, x, modulus) == target; }
};

/// The part of an equation that fixes x modulo one prime power, which is its base's order.
struct Subgroup {
  Equation equation;
  Integer prime;
  long exponent = 0;
  /// The units are known to be cyclic, so a target of a fitting order is a power of the base.
  bool cyclic = false;

  Integer order() const { return NTL::power(prime, exponent); }

  /// Modulo p^k, an element of order p is 1 + a with a^2 = 0, so its powers are 1 + x a.
  bool is_linear() const { return NTL::divide(equation.modulus, prime) != 0; }
};

/// The equation has no solution, for the reason in the message.
class Unsolvable : public Error {
 public:
  using Error::Error;
};

struct Decomposition {
  /// One for each known prime of the base's order, ascending, modulo the narrowest factor that
  /// has the whole power of that prime.
  std::vector<Subgroup> subgroups;

  struct Obstacle {
    Integer composite;
    std::string role;
  };
  /// What did not split, if the base's order has primes that are not in the list.
  std::optional<Obstacle> obstacle;
};

/// Takes checked hints. Throws Unsolvable if the target's order rules a solution out.
Decomposition decompose(const Equation& equation, const Hints& hints, SolverContext& context);

}  // namespace limbsmith::dlog
