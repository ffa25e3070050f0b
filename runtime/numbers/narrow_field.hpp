#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "numbers/cpu_field.hpp"

namespace limbsmith {

/// CpuField's arithmetic, with the same representation, for a modulus of exactly `Limbs` limbs.
/// It is inline, since at a few limbs the calls into GMP cost more than the work.
template <std::size_t Limbs>
class NarrowField {
 public:
  using Value = std::array<mp_limb_t, Limbs>;

  explicit NarrowField(const Integer& modulus) : factor_(montgomery_factor(modulus)) {
    std::copy_n(limbs_of(modulus).begin(), Limbs, n_.begin());
  }

  static Value zero() { return {}; }
  static void set_word(Value& r, std::uint32_t w) { r = {w}; }
  static void swap(Value& a, Value& b) { std::swap(a, b); }

  void mul(Value& r, const Value& a, const Value& b) const { r = product(a, b); }
  void sqr(Value& r, const Value& a) const { r = product(a, a); }

  void mul_word(Value& r, const Value& a, std::uint32_t w) const {
    r = product(a, std::array{mp_limb_t{w} << kWordBits});
  }

  void add(Value& r, const Value& a, const Value& b) const {
    Value sum = a;
    const mp_limb_t carry = add_multiple(sum, b, 1);
    r = below_n(sum, carry);
  }

  void sub(Value& r, const Value& a, const Value& b) const {
    Value difference = a;
    const mp_limb_t borrow = subtract(difference, b);
    add_multiple(difference, n_, borrow);
    r = difference;
  }

 private:
  using Wide = __uint128_t;

  /// x += y * factor; returns the limb that does not fit.
  static mp_limb_t add_multiple(Value& x, const Value& y, mp_limb_t factor) {
    mp_limb_t carry = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Limbs; ++i) {
      const Wide sum = Wide{y[i]} * factor + x[i] + carry;
      x[i] = static_cast<mp_limb_t>(sum);
      carry = static_cast<mp_limb_t>(sum >> GMP_NUMB_BITS);
    }
    return carry;
  }

  /// x -= y; returns the borrow.
  static mp_limb_t subtract(Value& x, const Value& y) {
    mp_limb_t borrow = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Limbs; ++i) {
      const Wide difference = Wide{x[i]} - y[i] - borrow;
      x[i] = static_cast<mp_limb_t>(difference);
      borrow = static_cast<mp_limb_t>(difference >> GMP_NUMB_BITS) & 1;
    }
    return borrow;
  }

  /// Takes x + top * R from below 2n to below n.
  Value below_n(Value x, mp_limb_t top) const {
    const mp_limb_t borrow = subtract(x, n_);
    add_multiple(x, n_, borrow - top);
    return x;
  }

  /// a * b / 2^(64 Rows) mod n.
  template <std::size_t Rows>
  Value product(const Value& a, const std::array<mp_limb_t, Rows>& b) const {
    Value sum{};
    Wide top = 0;
#pragma GCC unroll 4
    for (const mp_limb_t factor : b) {
      top += add_multiple(sum, a, factor);
      top += add_multiple(sum, n_, sum[0] * factor_);
#pragma GCC unroll 4
      for (std::size_t i = 1; i < Limbs; ++i) sum[i - 1] = sum[i];
      sum.back() = static_cast<mp_limb_t>(top);
      top >>= GMP_NUMB_BITS;
    }
    return below_n(sum, static_cast<mp_limb_t>(top));
  }

  Value n_{};
  mp_limb_t factor_;
};

}  // namespace limbsmith
