#include "numbers/cpu_field.hpp"

#include <algorithm>
#include <cmath>

#include "support/error.hpp"

namespace limbsmith {

std::uint64_t montgomery_factor(const Integer& n) {
  if (!NTL::IsOdd(n) || n <= 1) throw Error("Montgomery form needs an odd modulus above 1");
  const std::uint64_t low = limbs_of(n)[0];
  std::uint64_t inverse = low;  // right in three bits; each Newton step doubles that
  for (int step = 0; step < 5; ++step) inverse *= 2 - low * inverse;
  return -inverse;
}

CpuField::CpuField(const Integer& modulus)
    : modulus_(modulus),
      n_(limbs_of(modulus).begin(), limbs_of(modulus).end()),
      limbs_(modulus.size()),
      factor_(montgomery_factor(modulus)),
      wide_(2 * n_.size()) {}

void CpuField::set_word(Value& r, std::uint32_t w) {
  std::ranges::fill(r, 0);
  r[0] = w;
}

void CpuField::mul(Value& r, const Value& a, const Value& b) {
  mpn_mul_n(wide_.data(), a.data(), b.data(), limbs_);
  reduce(r);
}

void CpuField::sqr(Value& r, const Value& a) {
  mpn_sqr(wide_.data(), a.data(), limbs_);
  reduce(r);
}

void CpuField::add(Value& r, const Value& a, const Value& b) const {
  finish(r, mpn_add_n(r.data(), a.data(), b.data(), limbs_));
}

void CpuField::sub(Value& r, const Value& a, const Value& b) const {
  if (mpn_sub_n(r.data(), a.data(), b.data(), limbs_) != 0) {
    mpn_add_n(r.data(), r.data(), n_.data(), limbs_);
  }
}

void CpuField::mul_word(Value& r, const Value& a, std::uint32_t w) {
  mp_limb_t* const t = wide_.data();
  t[limbs_] = mpn_mul_1(t, a.data(), limbs_, mp_limb_t{w} << kWordBits);
  const mp_limb_t top = mpn_addmul_1(t, n_.data(), limbs_, t[0] * factor_);
  t[limbs_] += top;
  std::copy_n(t + 1, limbs_, r.begin());
  finish(r, t[limbs_] < top);
}

CpuField::Value CpuField::enter(const Integer& x) const {
  const Integer scaled = (x << (GMP_NUMB_BITS * limbs_)) % modulus_;
  Value value = zero();
  std::ranges::copy(limbs_of(scaled), value.begin());
  return value;
}

Integer CpuField::leave(const Value& a) {
  std::fill(std::copy(a.begin(), a.end(), wide_.begin()), wide_.end(), 0);
  Value plain = zero();
  reduce(plain);
  return from_limbs(plain);
}

double CpuField::estimate_mul_seconds(long bits) {
  const double limbs = std::ceil(static_cast<double>(bits) / GMP_NUMB_BITS);
  return (15 + 3 * limbs + limbs * limbs) * 1e-9;
}

void CpuField::reduce(Value& r) {
  mp_limb_t* const t = wide_.data();
  // Each round clears a limb, whose place then keeps that round's carry.
  for (mp_size_t i = 0; i < limbs_; ++i) {
    t[i] = mpn_addmul_1(t + i, n_.data(), limbs_, t[i] * factor_);
  }
  finish(r, mpn_add_n(r.data(), t + limbs_, t, limbs_));
}

void CpuField::finish(Value& r, mp_limb_t carry) const {
  if (carry != 0 || mpn_cmp(r.data(), n_.data(), limbs_) >= 0) {
    mpn_sub_n(r.data(), r.data(), n_.data(), limbs_);
  }
}

}  // namespace limbsmith
