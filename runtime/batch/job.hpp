#pragma once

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

inline std::size_t bits_of(const mpz_class& x) { return mpz_sizeinbase(x.get_mpz_t(), 2); }

}  // namespace limbsmith::batch
