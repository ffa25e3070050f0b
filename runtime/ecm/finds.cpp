#include "ecm/finds.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "numbers/factors.hpp"
#include "support/error.hpp"

namespace limbsmith::ecm {

Split split_by(const Integer& n, std::span<const Find> divisors) {
  if (divisors.empty()) return {{}, n};
  const bool whole_counts = is_perfect_power(n);
  std::set<Integer> seen;
  std::vector<Find> useful;
  for (const Find& divisor : divisors) {
    if (!NTL::divide(n, divisor.factor)) {
      throw WrongResult("the factor {} does not divide {}", divisor.factor, n);
    }
    if ((whole_counts || divisor.factor != n) && seen.insert(divisor.factor).second) {
      useful.push_back(divisor);
    }
  }

  Split split{{}, n};
  for (const Power& piece : split_coprime(n, std::vector(seen.begin(), seen.end()))) {
    const auto finder = std::ranges::find_if(
        useful, [&](const Find& divisor) { return NTL::divide(divisor.factor, piece.base); });
    if (finder == useful.end()) continue;
    for (long i = 0; i < piece.exponent && split.cofactor != piece.base; ++i) {
      split.finds.push_back({piece.base, finder->stage, finder->curve, finder->name});
      split.cofactor /= piece.base;
    }
  }
  std::ranges::stable_sort(split.finds, {},
                           [](const Find& find) { return std::pair(find.curve, find.stage); });
  return split;
}

Split split_off_twos(const Integer& n) {
  const long twos = NTL::NumTwos(n) - (NTL::weight(n) == 1 ? 1 : 0);
  return {std::vector<Find>(twos, {Integer(2)}), n >> twos};
}

}  // namespace limbsmith::ecm
