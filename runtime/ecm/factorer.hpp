#pragma once

#include <vector>

#include "ecm/finds.hpp"
#include "ecm/job.hpp"
#include "gpu/processors.hpp"

namespace limbsmith::cluster {
class Crew;
}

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
  /// Needs n >= 1. A `crew` runs the rounds that repay its messages.
  Factorer(const Integer& n, Processors& processors, Random& random, cluster::Crew* crew = nullptr);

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
  cluster::Crew* crew_;
  std::vector<Integer> primes_;
  std::vector<Composite> open_;  // by ascending digits
  std::vector<Find> finds_;
};

}  // namespace limbsmith::ecm
