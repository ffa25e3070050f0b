// The prime factors of an integer, by trial division, roots and the elliptic curve method.

#pragma once

#include <gmpxx.h>

#include <functional>
#include <limbsmith/context.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace limbsmith {

/// A factor that a curve has found. GMP-ECM finds it again with `-sigma param:sigma`.
struct CurveFind {
  mpz_class factor;
  int stage = 1;
  std::optional<int> param;  ///< none for a curve that was given by its coefficient
  mpz_class sigma;
};

/// A number as the product of its pieces. Each list ascends, and repeats a piece by its
/// multiplicity.
struct Factorisation {
  std::vector<mpz_class> primes;  ///< by the Baillie-PSW test
  std::vector<mpz_class> composites;
  std::vector<mpz_class> untested;  ///< a stop came before their prime test had ended
  std::vector<CurveFind> finds;

  bool complete() const { return composites.empty() && untested.empty(); }
  /// The product of all but the primes.
  mpz_class cofactor() const;
};

struct FactorOptions {
  RunOptions run{};
  /// Hears what is known at the start and whenever that grows, even if the call then fails.
  /// It is called from the caller's thread, and must not use the context.
  std::function<void(const Factorisation&)> on_update{};
};

class FactoringStopped : public Stopped {
 public:
  FactoringStopped(const Stopped& cause, Factorisation so_far)
      : Stopped(cause), so_far_(std::move(so_far)) {}

  const Factorisation& so_far() const { return so_far_; }

 private:
  Factorisation so_far_;
};

/// The complete factorisation of n >= 1, which has been multiplied back. Throws FactoringStopped,
/// RefusedInput, or std::runtime_error if the GPU, the memory or a state file fails.
Factorisation factor(Context& context, const mpz_class& n, const FactorOptions& options = {});

}  // namespace limbsmith
