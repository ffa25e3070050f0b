#pragma once

#include <optional>
#include <span>
#include <string>

#include "numbers/integer.hpp"

namespace limbsmith::dlog {

struct Outcome;

/// What a collision search is to find. The modulus is odd, and base and target are units.
struct SearchProblem {
  enum class Kind {
    kRho,       ///< the logarithm, where base and target have the prime order `order`
    kKangaroo,  ///< a logarithm from 0 to `width`; the base's order is above that
    kOrder,     ///< a multiple of the base's order, if that is at most `width`
  };

  Kind kind = Kind::kRho;
  Integer modulus;
  Integer base;
  Integer target;
  std::optional<Integer> order{};  ///< of the base, where known
  Integer width{};
  /// An answer is known to exist, so the search never gives up.
  bool has_answer = false;

  /// The mean number of steps to an answer.
  double expected_steps() const;

  bool is_answer(const Integer& value) const;
  /// Throws WrongResult if the outcome has a value that is no answer.
  void check(const Outcome& outcome) const;

  /// Names the problem in a state file.
  std::string key() const;
};

/// The sum of their expected steps.
double total_steps(std::span<const SearchProblem> problems);

struct Outcome {
  std::optional<Integer> value;
  /// Without a value: a bound on the chance that there is one after all.
  double miss_chance = 0;
  /// Of all walks, up to the end of the launch that settled it.
  double steps = 0;
};

}  // namespace limbsmith::dlog
