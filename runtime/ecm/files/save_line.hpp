#pragma once

// GMP-ECM's save lines, which hold one curve's residue each.

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

#include "ecm/curves.hpp"
#include "input/line_reader.hpp"
#include "input/number_reader.hpp"

namespace limbsmith::ecm {

class SaveLineWriter {
 public:
  /// `program` goes in the PROGRAM field, and may hold no semicolon.
  SaveLineWriter(const Integer& n, std::uint64_t b1, std::string_view program);

  void append(std::string& text, const CurveName& curve, const Integer& x) const;

 private:
  std::string decimal_;
  std::uint64_t b1_;
  std::uint64_t shared_checksum_;
  std::string_view program_;
};

struct SaveLine {
  InputNumber number;
  std::uint64_t b1 = 0;
  Residue residue;
};

class SaveLineReader {
 public:
  /// `input` must outlive the reader.
  explicit SaveLineReader(std::istream& input) : lines_(input) {}

  /// The next residue, or nothing at the end of the input.
  /// Throws BadLine for a damaged or foreign line; the next call goes on after it.
  std::optional<SaveLine> next();

 private:
  SaveLine parse(const Line& line);

  LineReader lines_;
  InputNumber number_{};  // most lines repeat the last one's
};

}  // namespace limbsmith::ecm
