#pragma once

#include <string_view>

#include "numbers/integer.hpp"

namespace limbsmith {

/// What to do with text that GMP-ECM reads in one way and most people in another.
enum class Dialect {
  kUnambiguous,  ///< refuse it, and show how to write each reading
  kGmpEcm,       ///< follow GMP-ECM: for stored files whose own checks expose a wrong value
};

/// Reads the number at the front of `rest`, which starts with a digit: decimal, hexadecimal after
/// 0x, or a whole number in e-notation. On success or Error, `rest` is what was not read.
Integer take_literal(std::string_view& rest, Dialect dialect);

}  // namespace limbsmith
