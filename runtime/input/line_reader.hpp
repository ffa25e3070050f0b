#pragma once

#include <cstddef>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/error.hpp"

struct UConverter;

namespace limbsmith {

/// The longest line, in bytes of UTF-8.
inline constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20;

/// A fault that is confined to one line: the reader that throws it can go on.
class BadLine : public Error {
 public:
  BadLine(std::size_t number, std::string_view cause) : Error("line {}: {}", number, cause) {}
};

struct Line {
  std::size_t number;  ///< from 1
  std::string text;    ///< UTF-8 without its ending; bad bytes are U+FFFD, for check_text()
};

/// Splits text at LF, CRLF and CR. It is UTF-8, unless a byte-order mark names another encoding.
/// It never reads past the line that it returns, so it serves pipes and terminals.
class LineReader {
 public:
  /// `input` must outlive the reader.
  explicit LineReader(std::istream& input) : input_(&input) {}

  /// The next line, blank or not, or nothing at the end of the input.
  /// Throws BadLine for a line that is too long; the next call goes on after it.
  /// Throws a plain Error if the stream cannot be read, which ends the input.
  std::optional<Line> next();

 private:
  /// Adds to the text, at most as far as the next line ending.
  void decode_more();
  std::string read_bytes(std::size_t most);

  std::istream* input_;
  std::shared_ptr<UConverter> decoder_;
  std::string text_;  // decoded, and not yet returned
  std::size_t number_ = 0;
  bool after_carriage_return_ = false;
  bool inside_long_line_ = false;
  bool ended_ = false;
};

}  // namespace limbsmith
