#pragma once

#include <vector>

#include "ecm/finds.hpp"
#include "ecm/job.hpp"
#include "gpu/processors.hpp"

namespace limbsmith::ecm {

/// A number as the product of its primes and composites, each repeated by its multiplicity.
struct Factorisation {
  std::vector<Integer> primes;      ///< probable primes, ascending
  std::vector<Integer> composites;  ///< ascending
  std::vector<Find> finds;

  /// Sorts the pieces of a split by their kind.
  static Factorisation of(const Split& split);
};

/// Splits one number into probable primes: trial division, roots, then the curves that suit ever
/// larger factors.
class Factorer {
 public:
  /// Needs n >= 1.
  Factorer(const Integer& n, Processors& processors, Random& random);

  bool complete() const { return open_.empty(); }

  /// Runs one round of curves, on the composite that has had the least work.
  /// If it throws Interrupted, result() still has everything found so far.
  void step();

  Factorisation result() const;

 private:
  struct Composite {
    Integer value;
    long multiplicity;
    int digits;  // of the factors that its next round looks for
  };

  void add(const Integer& value, long multiplicity, int digits);
  void enqueue(Composite composite);
  void record(const Composite& composite, const Job& job);

  Integer n_;
  Processors& processors_;
  Random& random_;
  std::vector<Integer> primes_;
  std::vector<Composite> open_;  // by ascending digits
  std::vector<Find> finds_;
};

}  // namespace limbsmith::ecm
