#pragma once

// GMP-ECM's families of curves B y^2 = x^3 + A x^2 + x.

#include <cstdint>
#include <string>

#include "numbers/integer.hpp"

namespace limbsmith::ecm {

/// The family whose constant is one word and whose base point is (2 : 1), so its ladder is fastest.
inline constexpr int kFastParam = 3;
/// No family: the curve is known by its coefficient A.
inline constexpr int kNoParam = -1;

struct CurveName {
  int param = kFastParam;
  Integer sigma;  ///< A, if there is no param

  /// As GMP-ECM prints it: "sigma=3:17" or "A=5".
  std::string text() const;
  bool operator==(const CurveName& other) const {
    return param == other.param && sigma == other.sigma;
  }
};

struct SigmaRange {
  std::uint64_t lowest;
  std::uint64_t highest;
};

/// The sigmas that start new curves. Throws Error unless `param` is from 0 to 3.
SigmaRange sigmas_of(int param);

/// A point (x : z) on a named curve.
struct Residue {
  CurveName curve;
  Integer x;
  Integer z{1};
};

struct CurveStart {
  Integer constant;  ///< d = (A + 2) / 4
  Integer x;         ///< of the base point; 0 without a param
  /// A divisor of n: if the curve's formulas divide by zero modulo some primes of n, the base point
  /// is at infinity there, and right modulo the others.
  Integer z;
};

/// The curve modulo an odd n.
CurveStart start_of(const CurveName& curve, const Integer& n);

}  // namespace limbsmith::ecm
