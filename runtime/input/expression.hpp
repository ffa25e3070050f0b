#pragma once

#include <cstddef>
#include <string_view>

#include "numbers/integer.hpp"

namespace limbsmith {

/// The deepest nesting of brackets and function calls.
inline constexpr int kMaxNesting = 1000;

/// The total size of all values that one expression computes, which bounds its time and memory.
inline constexpr long kMaxTotalBits = 1L << 31;

/// The value, of any sign, of an expression in GMP-ECM's grammar, which docs/input.md describes.
/// Throws Error as "column N: cause", where the expression starts at `first_column`.
Integer evaluate(std::string_view expression, std::size_t first_column = 1);

}  // namespace limbsmith
