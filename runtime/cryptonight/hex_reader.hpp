#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <vector>

#include "input/statement_reader.hpp"

namespace limbsmith::cryptonight {

struct HexInput {
  std::size_t line;
  std::vector<std::uint8_t> bytes;
};

/// Reads one input a line, as pairs of hexadecimal digits after an optional 0x. Blanks may stand
/// between the pairs. A line with only a comment is skipped, but an empty line is the empty input.
class HexReader {
 public:
  /// `input` must outlive the reader.
  explicit HexReader(std::istream& input) : lines_(input, Comments::kAlways) {}

  /// Nothing at the end. Throws as LineReader does, and BadLine for a line that is not hex.
  std::optional<HexInput> next();

 private:
  StatementReader lines_;
};

}  // namespace limbsmith::cryptonight
