#pragma once

#include <cstddef>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

#include "support/error.hpp"

namespace limbsmith {

/// The longest line, in bytes as stored.
inline constexpr std::size_t kMaxLineBytes = std::size_t{16} << 20;

/// A fault that is confined to one line: the reader that throws it can go on.
class BadLine : public Error {
 public:
  BadLine(std::size_t number, std::string_view cause) : Error("line {}: {}", number, cause) {}
};

struct Line {
  std::size_t number;  ///< from 1
  std::string text;    ///< without its ending or a byte-order mark; check_text() has not seen it
};

/// Splits UTF-8 text, or UTF-16 text with a byte-order mark, at LF, CRLF and CR.
/// It never reads past the line that it returns, so it serves pipes and terminals.
class LineReader {
 public:
  /// `input` must outlive the reader.
  explicit LineReader(std::istream& input) : input_(&input) {}

  /// The next line, blank or not, or nothing at the end of the input.
  /// Throws BadLine for a line that is too long, or is bad UTF-16; the next call goes on after it.
  /// Throws a plain Error if the stream cannot be read, which ends the input.
  std::optional<Line> next();

 private:
  enum class Encoding { kUtf8, kUtf16LittleEndian, kUtf16BigEndian };

  /// Appends one line's bytes, without its ending; stops early once they exceed the limit.
  void read_line(std::string& bytes);
  /// One code unit's bytes: fewer than a whole unit only at the end of the input.
  std::string read_unit();
  std::optional<char> read_byte();
  bool encodes(std::string_view unit, char ascii) const;
  std::string decode(std::string bytes) const;

  std::istream* input_;
  Encoding encoding_ = Encoding::kUtf8;
  std::size_t number_ = 0;
  bool after_carriage_return_ = false;
  bool inside_long_line_ = false;
  bool ended_ = false;
};

}  // namespace limbsmith
