#pragma once

#include <span>

#include "dlog/decomposition.hpp"

namespace limbsmith::dlog {

/// x = residue mod modulus.
struct Congruence {
  Integer residue{0};
  Integer modulus{1};

  /// The least such x that is not below `low`.
  Integer first_from(const Integer& low) const { return low + (residue - low) % modulus; }
};

/// What the subgroups' logarithms say of x together. Throws Unsolvable if one has none, and
/// Refused before any search if they would take too long.
Congruence pohlig_hellman(std::span<const Subgroup> subgroups, SolverContext& context);

}  // namespace limbsmith::dlog
