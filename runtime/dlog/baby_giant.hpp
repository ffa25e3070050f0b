#pragma once

#include <cstdint>
#include <optional>

#include "numbers/integer.hpp"

namespace limbsmith::dlog {

/// Up to this many candidates, baby-step giant-step ends before a collision search is set up.
inline constexpr long kMostBabyGiantCandidates = 1L << 26;

/// The least x below `candidates` with base^x = target, by baby-step giant-step.
/// The base is a unit, and both are reduced modulo `modulus` >= 2.
std::optional<Integer> baby_giant(const Integer& modulus, const Integer& base,
                                  const Integer& target, long candidates);

}  // namespace limbsmith::dlog
