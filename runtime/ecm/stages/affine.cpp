#include "ecm/stages/affine.hpp"

#include <algorithm>
#include <iterator>

#include "support/parallel.hpp"

namespace limbsmith::ecm {
namespace {

using CurveValues = std::vector<CurveValue>;

/// Joins what work(first, end, out) appends for each short range of `count` curves.
CurveValues in_ranges(std::size_t count, int threads, const auto& work) {
  constexpr std::size_t kCurvesToARange = 256;
  std::vector<CurveValues> parts(divide_up(count, kCurvesToARange));
  parallel_for(threads, parts.size(), [&](std::size_t part) {
    const std::size_t first = part * kCurvesToARange;
    work(first, std::min(first + kCurvesToARange, count), parts[part]);
  });
  CurveValues all;
  for (CurveValues& part : parts) std::ranges::move(part, std::back_inserter(all));
  return all;
}

/// Montgomery's trick: replaces each value by its inverse, unless one of them has none.
bool invert_all(CurveValues& values, const Integer& n) {
  std::vector<Integer> before;  // the product of the earlier values
  Integer all(1);
  for (const CurveValue& entry : values) {
    before.push_back(all);
    NTL::MulMod(all, all, entry.value, n);
  }
  Integer inverse;
  if (NTL::InvModStatus(inverse, all, n) != 0) return false;
  for (std::size_t i = values.size(); i-- > 0;) {
    NTL::MulMod(before[i], before[i], inverse, n);
    NTL::MulMod(inverse, inverse, values[i].value, n);
    values[i].value.swap(before[i]);
  }
  return true;
}

}  // namespace

CurveValues common_divisors(const Column& values, Rows rows, const Integer& n, int threads) {
  return in_ranges(rows.count, threads, [&](std::size_t first, std::size_t end, CurveValues& out) {
    Integer all(1);
    for (std::size_t i = first; i < end; ++i) all = all * values[rows.first + i] % n;
    const Integer found = NTL::GCD(all, n);
    for (std::size_t i = first; i < end && found != 1; ++i) {
      const Integer divisor = NTL::GCD(values[rows.first + i], found);
      if (divisor != 1) out.push_back({i, divisor});
    }
  });
}

CurveValues to_affine(const Column& x, const Column& z, Rows rows, const Integer& n, int threads) {
  return in_ranges(rows.count, threads, [&](std::size_t first, std::size_t end, CurveValues& out) {
    for (std::size_t i = first; i < end; ++i) out.push_back({i, z[rows.first + i] % n});
    while (!invert_all(out, n)) {
      std::erase_if(out, [&](const CurveValue& entry) { return NTL::GCD(entry.value, n) != 1; });
    }
    for (auto& [curve, value] : out) value = value * x[rows.first + curve] % n;
  });
}

}  // namespace limbsmith::ecm
