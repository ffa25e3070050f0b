#pragma once

#include <cstddef>
#include <string_view>

#include "input/literal.hpp"
#include "numbers/integer.hpp"

namespace limbsmith {

/// The deepest nesting of brackets and function calls.
inline constexpr int kMaxNesting = 1000;

/// The total size of all values that one expression computes, which bounds its time and memory.
inline constexpr long kMaxTotalBits = 1L << 31;

/// The value, of any sign, of an expression in the grammar of docs/input.md.
/// Throws Error as "column N: cause", where the expression starts at `first_column`.
Integer evaluate(std::string_view expression, std::size_t first_column = 1);

/// The same for Dialect::kGmpEcm.
Integer evaluate_as_gmp_ecm(std::string_view expression);

/// Whether `text` holds only numbers, operators, brackets, blanks and the names of functions.
bool looks_like_arithmetic(std::string_view text);

}  // namespace limbsmith
