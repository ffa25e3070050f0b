#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ecm/affine.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::ecm {

struct Find {
  Integer factor;
  int stage = 1;
  std::optional<std::uint32_t> sigma;  ///< of the first curve to find it; none for the factor 2
};

/// A number as the product of what has been found and a cofactor above 1.
struct Split {
  std::vector<Find> finds;
  Integer cofactor;
};

/// Splits n as far as the curves' divisors allow together, into pieces that are equal or coprime.
/// The cofactor is what no curve found or, if they found everything, the largest piece.
/// A curve that found all of n counts only if n is a perfect power.
Split split_by(const Integer& n, std::span<const CurveValue> divisors);

}  // namespace limbsmith::ecm
