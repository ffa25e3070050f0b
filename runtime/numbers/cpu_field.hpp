#pragma once

#include <cstdint>
#include <vector>

#include "numbers/integer.hpp"

namespace limbsmith {

/// The field interface on GMP's mpn layer, for an odd modulus of any width. Values are fully
/// reduced and in Montgomery form. A result may be the same object as an operand.
/// It has scratch space, so each thread needs its own.
class CpuField {
 public:
  using Value = std::vector<mp_limb_t>;

  /// Throws Error unless the modulus is odd and above 1.
  explicit CpuField(const Integer& modulus);

  /// Every Value starts as this, or as a copy of another.
  Value zero() const { return Value(n_.size()); }

  /// Sets the representation itself, which is the value w / R. Needs w < n.
  static void set_word(Value& r, std::uint32_t w);
  static void swap(Value& a, Value& b) { a.swap(b); }

  void mul(Value& r, const Value& a, const Value& b);
  void sqr(Value& r, const Value& a);
  void add(Value& r, const Value& a, const Value& b) const;
  void sub(Value& r, const Value& a, const Value& b) const;
  /// r = a * w / 2^32.
  void mul_word(Value& r, const Value& a, std::uint32_t w);

  Value enter(const Integer& x) const;
  Integer leave(const Value& a);

  /// Roughly how long mul() takes, for choosing a back end and sizing batches.
  static double estimate_mul_seconds(long bits);

 private:
  /// r = wide_ / R mod n.
  void reduce(Value& r);
  /// Takes r + carry * R from below 2n to below n.
  void finish(Value& r, mp_limb_t carry) const;

  Integer modulus_;
  Value n_;
  mp_size_t limbs_;
  mp_limb_t factor_;  // -1/n mod 2^64
  Value wide_;
};

/// -1/n mod 2^64, for an odd n.
std::uint64_t montgomery_factor(const Integer& n);

}  // namespace limbsmith
