#pragma once

#include <optional>
#include <string>
#include <vector>

#include "numbers/integer.hpp"

namespace limbsmith::dlog {

/// Both ends are included.
struct Interval {
  Integer low;
  Integer high;
};

/// What the user knows of the group. Every hint is checked, and none changes the answer.
struct Hints {
  std::optional<Integer> order{};          ///< a multiple of the base's order
  std::vector<Integer> order_factors{};    ///< some or all of its primes, or their powers
  std::vector<Integer> modulus_factors{};  ///< some or all of the modulus's
};

/// Asks for the least x with base^x = target: within the interval, or else from 0 on.
struct Instance {
  Integer modulus;
  Integer base;
  Integer target;
  std::optional<Interval> interval{};
  Hints hints{};
};

struct Solution {
  std::optional<Integer> answer;
  /// Without an answer: why there is none, and a bound on the chance that there is one after all.
  std::string reason{};
  double miss_chance = 0;
  /// Taken by all collision searches together.
  double steps = 0;
};

inline constexpr long kMostModulusBits = 1 << 14;

/// Throws Refused unless the instance is well formed and its hints agree with each other.
void validate(const Instance& instance);

/// The instance without its hints, as text: the job of a state file.
std::string describe(const Instance& instance);

}  // namespace limbsmith::dlog
