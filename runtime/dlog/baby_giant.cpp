#include "dlog/baby_giant.hpp"

#include <map>

namespace limbsmith::dlog {

std::optional<Integer> baby_giant(const Integer& modulus, const Integer& base,
                                  const Integer& target, long candidates) {
  const long stride = NTL::SqrRoot(candidates) + 1;
  std::map<Integer, long> babies;  // a repeated power keeps its first, least exponent
  Integer power(1);
  for (long j = 0; j < stride; ++j, NTL::MulMod(power, power, base, modulus)) {
    babies.try_emplace(power, j);
  }
  const Integer giant_step = NTL::InvMod(power, modulus);
  Integer rest = target;
  for (long i = 0; i < candidates; i += stride, NTL::MulMod(rest, rest, giant_step, modulus)) {
    const auto baby = babies.find(rest);
    if (baby != babies.end() && i + baby->second < candidates) return Integer(i + baby->second);
  }
  return std::nullopt;
}

}  // namespace limbsmith::dlog
