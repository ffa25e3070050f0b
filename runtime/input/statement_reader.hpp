#pragma once

#include <istream>
#include <optional>

#include "input/line_reader.hpp"

namespace limbsmith {

/// A comment starts with // anywhere, or with a # that begins the line or follows a blank.
enum class Comments {
  kAlways,
  kUnlessArithmetic,  ///< what could be a division or a primorial stays, for evaluate() to refuse
};

/// Reads lines without their comments, which may hold any bytes, and joins each line that ends in
/// a backslash to the next. It skips lines that hold only a comment, but not blank ones.
class StatementReader {
 public:
  /// `input` must outlive the reader.
  StatementReader(std::istream& input, Comments comments) : lines_(input), comments_(comments) {}

  /// UTF-8, with the number of its first line. Throws as LineReader::next() does.
  std::optional<Line> next();

 private:
  LineReader lines_;
  Comments comments_;
};

}  // namespace limbsmith
