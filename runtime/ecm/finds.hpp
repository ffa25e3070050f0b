#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ecm/curves.hpp"
#include "numbers/integer.hpp"
#include "numbers/primality.hpp"

namespace limbsmith::ecm {

struct Find {
  Integer factor;
  int stage = 1;
  /// The first curve to find it, counted from its number's first; none if it needed no curve.
  std::optional<std::uint64_t> curve{};
  CurveName name{};
};

/// A number as the product of what has been found and a cofactor above 1.
struct Split {
  std::vector<Find> finds;
  Integer cofactor;
  Primality primality = Primality::kUntested;  ///< of the cofactor
};

/// Splits n as far as the curves' divisors allow together, into pieces that are equal or coprime,
/// in the order of their curves and stages. Each is credited to the first divisor that holds it.
/// The cofactor is what no curve found or, if they found everything, the largest piece.
/// A curve that found all of n counts only if n is a perfect power.
Split split_by(const Integer& n, std::span<const Find> divisors);

/// Takes the factor 2 out of n >= 2. Of a power of two, the last 2 stays as the cofactor.
Split split_off_twos(const Integer& n);

}  // namespace limbsmith::ecm
