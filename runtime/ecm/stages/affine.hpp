#pragma once

#include <cstddef>
#include <vector>

#include "ecm/backends/column.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::ecm {

/// A number that one curve yielded.
struct CurveValue {
  std::size_t curve = 0;  ///< counted from the first of its rows
  Integer value;
};

// Both keep the curves' order, and share one gcd or inversion among many curves.
// `n` may be any divisor of the curves' modulus.

/// gcd(value, n), where that is above 1.
std::vector<CurveValue> common_divisors(const Column& values, Rows rows, const Integer& n,
                                        int threads);

/// x / z mod n, where z is a unit.
std::vector<CurveValue> to_affine(const Column& x, const Column& z, Rows rows, const Integer& n,
                                  int threads);

}  // namespace limbsmith::ecm
