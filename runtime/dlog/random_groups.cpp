#include "dlog/random_groups.hpp"

#include <algorithm>

#include "numbers/factors.hpp"
#include "support/error.hpp"

namespace limbsmith::dlog {
namespace {

constexpr long kFewestBits = 32;
constexpr long kMostBits = 8192;
constexpr long kFewestSmoothBits = 8;

/// Fixes all but two of the primes of p - 1, and redraws those until p is prime.
SmoothGroup::Prime random_smooth_prime(long bits, long smooth_bits, Random& random,
                                       Monitor& monitor) {
  const Integer high = NTL::power2_ZZ(bits);
  const Integer low = NTL::SqrRoot(high * high / 2) + 1;  // so that pq has all its bits
  for (;;) {
    std::vector<Integer> fixed;
    Integer multiple(2);
    while (NTL::NumBits(high / multiple) > 2 * smooth_bits - 1) {
      multiple *= fixed.emplace_back(random_prime(smooth_bits, random));
    }
    const long room = NTL::NumBits(high / multiple);
    for (long attempt = 0; attempt < bits * std::min(smooth_bits, bits); ++attempt) {
      monitor.advance(1);
      const Integer other = room > smooth_bits ? random_prime(room / 2 + 1, random) : Integer(1);
      const Integer step = multiple * other;
      const Integer last = (low + random_below(high - low, random)) / step;
      const Integer p = step * last + 1;
      if (last < 3 || NTL::NumBits(last) > smooth_bits || p < low) continue;
      if (!is_probable_prime(last) || !is_probable_prime(p)) continue;
      fixed.push_back(last);
      if (other > 1) fixed.push_back(other);
      std::sort(fixed.begin(), fixed.end());
      return {p, fixed};
    }
  }
}

}  // namespace

SmoothGroup random_smooth_group(long bits, long smooth_bits, Random& random, Monitor& monitor) {
  if (bits < kFewestBits || bits > kMostBits) {
    throw Error("a group's modulus must have from {} to {} bits", kFewestBits, kMostBits);
  }
  if (smooth_bits < kFewestSmoothBits || smooth_bits > kMostBits) {
    throw Error("a group's primes must have from {} to {} bits", kFewestSmoothBits, kMostBits);
  }
  monitor.begin("looking for p and q", 0, "candidates");
  const SmoothGroup::Prime p = random_smooth_prime(bits / 2, smooth_bits, random, monitor);
  for (;;) {
    SmoothGroup::Prime q = random_smooth_prime(bits - bits / 2, smooth_bits, random, monitor);
    if (q.value != p.value) return {{p, std::move(q)}};
  }
}

SearchProblem PrimeSubgroup::random_problem(Random& random) const {
  return {.modulus = modulus,
          .base = generator,
          .target = power_mod(generator, random_below(order, random), modulus),
          .order = order,
          .has_answer = true};
}

PrimeSubgroup random_prime_subgroup(long modulus_bits, long order_bits, Random& random) {
  for (;;) {
    const Integer order = random_prime(order_bits, random);
    const Integer cofactor = random_odd(modulus_bits, random) / (2 * order) * 2;
    const Integer modulus = cofactor * order + 1;
    if (NTL::NumBits(modulus) != modulus_bits || !is_probable_prime(modulus)) continue;
    const Integer generator = power_mod(random_below(modulus, random), cofactor, modulus);
    if (generator > 1) return {modulus, order, generator};
  }
}

}  // namespace limbsmith::dlog
