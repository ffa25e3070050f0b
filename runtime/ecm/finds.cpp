#include "ecm/finds.hpp"

#include <algorithm>
#include <set>

#include "numbers/factors.hpp"
#include "support/error.hpp"

namespace limbsmith::ecm {

Split split_by(const Integer& n, std::span<const CurveValue> divisors) {
  const bool whole_counts = is_perfect_power(n);
  std::set<Integer> seen;
  std::vector<CurveValue> useful;
  for (const CurveValue& divisor : divisors) {
    if (!NTL::divide(n, divisor.value)) {
      throw WrongResult("the factor {} does not divide {}", divisor.value, n);
    }
    if ((whole_counts || divisor.value != n) && seen.insert(divisor.value).second) {
      useful.push_back(divisor);
    }
  }

  Split split{{}, n};
  for (const Power& piece : split_coprime(n, std::vector(seen.begin(), seen.end()))) {
    const auto finder = std::ranges::find_if(
        useful, [&](const CurveValue& divisor) { return NTL::divide(divisor.value, piece.base); });
    if (finder == useful.end()) continue;
    for (long i = 0; i < piece.exponent && split.cofactor != piece.base; ++i) {
      split.finds.push_back({.factor = piece.base, .sigma = finder->sigma});
      split.cofactor /= piece.base;
    }
  }
  return split;
}

}  // namespace limbsmith::ecm
