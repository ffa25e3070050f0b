// Discrete logarithms modulo any positive number.

#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <limbsmith/context.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace limbsmith {

/// Asks for the least x with base^x = target: within the interval, or else from 0 on.
struct DlogProblem {
  /// Both ends are included.
  struct Interval {
    mpz_class low;
    mpz_class high;
  };

  mpz_class modulus;
  mpz_class base;
  mpz_class target;
  std::optional<Interval> interval{};

  // Hints save time. Each is checked, and none changes the answer.

  std::optional<mpz_class> order{};          ///< a multiple of the base's order
  std::vector<mpz_class> order_factors{};    ///< some or all of its primes, or their powers
  std::vector<mpz_class> modulus_factors{};  ///< some or all of the modulus's
};

struct DlogResult {
  std::optional<mpz_class> answer;  ///< which has been checked
  /// Without an answer: why there is none, and a bound on the chance that there is one after all.
  std::string reason{};
  double miss_chance = 0;
  /// Taken by all collision searches together.
  double steps = 0;
};

struct DlogOptions {
  RunOptions run{};
  /// Bytes for the distinguished points. The default is 1 GiB, or a quarter of a small machine.
  std::optional<std::size_t> memory{};
  /// Start even if the search would take over a week, or the group's order resists factoring.
  bool force = false;
};

/// Throws Stopped, RefusedInput, or std::runtime_error if the GPU, the memory or a state file
/// fails.
DlogResult discrete_log(Context& context, const DlogProblem& problem,
                        const DlogOptions& options = {});

/// Solves problems one after another, with one time limit and one state file for all of them.
class DlogSeries {
 public:
  /// A state file belongs to the `name`, and an automatic one to the first problem too.
  /// The context must outlive the series.
  DlogSeries(Context& context, std::string name, DlogOptions options = {});
  ~DlogSeries();
  DlogSeries(const DlogSeries&) = delete;
  DlogSeries& operator=(const DlogSeries&) = delete;

  /// As discrete_log.
  DlogResult solve(const DlogProblem& problem);
  /// Says that no problem is left, so that an automatic state file can go.
  void finish();

 private:
  struct Internal;
  std::unique_ptr<Internal> internal_;
};

}  // namespace limbsmith
