#pragma once

#include <istream>
#include <limbsmith/dlog.hpp>
#include <optional>
#include <string>

#include "input/line_reader.hpp"
#include "support/monitor.hpp"

namespace limbsmith::app {

struct Row {
  std::size_t line = 0;
  std::optional<std::string> name;  ///< as JSON
  DlogProblem problem;
};

/// Reads problems from JSON objects, one to a line.
class RowReader {
 public:
  /// Tells the monitor of keys that it ignores.
  RowReader(std::istream& input, Monitor& monitor) : lines_(input), monitor_(monitor) {}

  /// Throws BadLine for a malformed row; the next call goes on after it.
  std::optional<Row> next();

 private:
  LineReader lines_;
  Monitor& monitor_;
};

/// One line each.
std::string as_json(const std::optional<std::string>& name, const DlogResult& result);
std::string as_text(const DlogResult& result);

}  // namespace limbsmith::app
