#pragma once

#include <map>
#include <utility>
#include <vector>

#include "ecm/finds.hpp"
#include "ecm/job.hpp"
#include "gpu/device_selector.hpp"

namespace limbsmith::cluster {
class Coordinator;
}

namespace limbsmith::ecm {

class State;

/// A number as the product of its pieces, each repeated by its multiplicity, and ascending.
struct Pieces {
  std::vector<Integer> primes;  ///< probable primes
  std::vector<Integer> composites;
  std::vector<Integer> untested;  ///< a stop came before their prime test had ended
  std::vector<Find> finds;

  bool complete() const { return composites.empty() && untested.empty(); }
  /// The product of all but the primes.
  Integer cofactor() const;

  /// Sorts the pieces of a split by their kind.
  static Pieces of(const Split& split, Monitor& monitor);
};

struct FactorerSettings {
  cluster::Coordinator* coordinator = nullptr;  ///< runs the rounds that repay its messages
  State* state = nullptr;   ///< keeps each round, and gives back those of an earlier run
  bool own_stage2 = false;  ///< as in a Plan
};

/// Splits one number into probable primes: trial division, roots, then the curves that suit ever
/// larger factors.
class Factorer {
 public:
  /// Needs n >= 1.
  Factorer(const Integer& n, DeviceSelector& devices, Random& random,
           FactorerSettings settings = {});

  /// Whether a composite is left.
  bool can_step() const { return !open_.empty(); }
  /// Of the factors that the next step looks for.
  int digits() const { return open_.front().digits; }

  /// Runs one round of curves, on the composite that has had the least work.
  /// If it throws Interrupted, result() still has everything found so far.
  void step();

  Pieces result() const;
  /// The result changes only when this does.
  std::size_t find_count() const { return finds_.size(); }

 private:
  struct Composite {
    Integer value;
    long multiplicity;
    int digits;  // of the factors that its next round looks for
  };

  /// Names a round in a state, whatever rounds have come before it.
  std::uint64_t index_of_next_round(const Composite& composite);
  void add(Composite piece, Primality primality = Primality::kUntested);
  void enqueue(Composite composite);
  void record(const Composite& composite, const Job& job);

  Integer n_;
  DeviceSelector& devices_;
  Random& random_;
  FactorerSettings settings_;
  std::vector<Integer> primes_;
  std::vector<Composite> open_;  // by ascending digits
  std::vector<Integer> untested_;
  std::vector<Find> finds_;
  std::map<std::pair<Integer, int>, int> rounds_run_;  // by the composite and the digits
};

}  // namespace limbsmith::ecm
