#pragma once

#include <cstddef>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

#include "input/statement_reader.hpp"
#include "numbers/integer.hpp"

namespace limbsmith {

struct InputNumber {
  std::size_t line;
  std::string expression;  ///< as typed, less its blanks, quotes and comment
  Integer value;           ///< positive
};

/// Reads expressions that are separated by line endings or semicolons.
class NumberReader {
 public:
  /// `input` must outlive the reader.
  explicit NumberReader(std::istream& input) : lines_(input, Comments::kUnlessArithmetic) {}

  /// The next number, or nothing at the end of the input.
  /// Throws BadLine for a malformed or non-positive number; the next call goes on after it.
  /// Throws a plain Error if the stream cannot be read, which ends the input.
  std::optional<InputNumber> next();

 private:
  /// The text between two separators; valid until the next line is read.
  struct Field {
    std::string_view text;
    std::size_t column;
  };

  std::optional<Field> next_field();
  Integer positive_value(const Field& field) const;

  StatementReader lines_;
  Line line_{};
  std::size_t offset_ = 0;  // of the next field in the line, in bytes
  std::size_t column_ = 1;  // of the next field in the line, in characters
};

}  // namespace limbsmith
