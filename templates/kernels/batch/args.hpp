#pragma once

// What the host passes to the batch calls' kernels.

#include "kernels/formula.hpp"

namespace limbsmith::batch {

/// Each kernel replaces `count` numbers, which are below their moduli and fill whole blocks.
struct Args {
  std::uint32_t* xs;
  std::size_t count;
  const std::uint32_t* ys;  ///< factors, or these words of the exponents
  int y_words;
  int y_stride;
  std::uint32_t* tables;  ///< with 2^window + 1 values for each number in progress
  int window;
  /// A long exponent takes several launches, from its top words down. These are the Montgomery
  /// forms of the powers so far.
  std::uint32_t* unfinished;
  bool is_first;
  bool is_last;
};

inline constexpr EntryPoint<Args> kPowerEntry{"batch_power"};
inline constexpr EntryPoint<Args> kMultiplyEntry{"batch_multiply"};
inline constexpr EntryPoint<Args> kInvertEntry{"batch_invert"};

}  // namespace limbsmith::batch
