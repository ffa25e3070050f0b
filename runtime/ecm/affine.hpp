#pragma once

#include <cstdint>
#include <vector>

#include "ecm/backend.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::ecm {

/// A number that one curve yielded.
struct CurveValue {
  std::uint32_t sigma = 0;
  Integer value;
};

/// Each curve is in one of the lists, which keep the curves' order.
struct AffinePoints {
  std::vector<CurveValue> residues;  ///< x / z mod n
  std::vector<CurveValue> divisors;  ///< gcd(z, n), where that is above 1
};

/// Divides by z, many curves to an inversion. `n` may be any divisor of the points' modulus.
AffinePoints to_affine(const Points& points, const Integer& n, int threads);

}  // namespace limbsmith::ecm
