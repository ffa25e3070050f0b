#include "ecm/affine.hpp"

#include <algorithm>
#include <iterator>

#include "support/parallel.hpp"

namespace limbsmith::ecm {
namespace {

constexpr std::size_t kCurvesToAnInversion = 256;

/// Montgomery's trick on the curves in [first, end). It halves the range around a zero divisor.
void convert(const Points& points, std::size_t first, std::size_t end, const Integer& n,
             AffinePoints& out) {
  std::vector<Integer> zs;
  std::vector<Integer> before;  // the product of the earlier zs
  Integer all(1);
  for (std::size_t curve = first; curve < end; ++curve) {
    zs.push_back(points.z(curve) % n);
    before.push_back(all);
    NTL::MulMod(all, all, zs.back(), n);
  }
  Integer inverse;
  if (NTL::InvModStatus(inverse, all, n) == 0) {
    const std::size_t start = out.residues.size();
    out.residues.resize(start + zs.size());
    for (std::size_t i = zs.size(); i-- > 0;) {
      out.residues[start + i] = {points.curves.sigma(first + i),
                                 NTL::MulMod(before[i], inverse, n) * points.x(first + i) % n};
      NTL::MulMod(inverse, inverse, zs[i], n);
    }
  } else if (zs.size() == 1) {
    out.divisors.push_back({points.curves.sigma(first), NTL::GCD(all, n)});
  } else {
    const std::size_t middle = first + zs.size() / 2;
    convert(points, first, middle, n, out);
    convert(points, middle, end, n, out);
  }
}

}  // namespace

AffinePoints to_affine(const Points& points, const Integer& n, int threads) {
  const std::size_t count = points.curves.count;
  std::vector<AffinePoints> groups(divide_up(count, kCurvesToAnInversion));
  parallel_for(threads, groups.size(), [&](std::size_t group) {
    const std::size_t first = group * kCurvesToAnInversion;
    convert(points, first, std::min(first + kCurvesToAnInversion, count), n, groups[group]);
  });
  AffinePoints all;
  all.residues.reserve(count);
  for (AffinePoints& group : groups) {
    std::ranges::move(group.residues, std::back_inserter(all.residues));
    std::ranges::move(group.divisors, std::back_inserter(all.divisors));
  }
  return all;
}

}  // namespace limbsmith::ecm
