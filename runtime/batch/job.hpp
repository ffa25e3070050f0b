#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limbsmith/batch.hpp>

namespace limbsmith::batch {

enum class Operation { kPower, kMultiply, kInvert };

/// One call's operands, checked. They must outlive it.
class Job {
 public:
  /// `ys` are a power's exponents, and an inverse ignores them. Throws std::invalid_argument.
  Job(Operation operation, const Operands& xs, const Operands& ys, const Operands& moduli);

  std::size_t size() const { return size_; }

  bool shares_exponent() const { return operation == Operation::kPower && ys.is_shared(); }

  /// An item's result, by GMP. An inverse that does not exist is zero.
  mpz_class compute(std::size_t item) const;

  /// Roughly how many Montgomery products an item costs.
  double products(std::size_t item) const;

  const Operation operation;
  const Operands& xs;
  const Operands& ys;
  const Operands& moduli;

 private:
  std::size_t size_ = 1;
};

/// Of |x|, and 1 for zero. It is inline, unlike GMP's, since every item needs it several times.
inline std::size_t bits_of(const mpz_class& x) {
  const std::size_t top = std::max<std::size_t>(mpz_size(x.get_mpz_t()), 1) - 1;
  const mp_limb_t limb = mpz_getlimbn(x.get_mpz_t(), static_cast<mp_size_t>(top));
  return top * GMP_NUMB_BITS + std::bit_width(limb | 1);
}

}  // namespace limbsmith::batch
