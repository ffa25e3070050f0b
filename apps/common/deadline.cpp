#include "common/deadline.hpp"

#include <charconv>

namespace limbsmith::app {

double parse_seconds(std::string_view text) {
  double seconds = 0;
  if (std::from_chars(text.begin(), text.end(), seconds).ptr != text.end() || !(seconds > 0)) {
    throw Error("cannot read '{}'; write a positive number of seconds", text);
  }
  return seconds;
}

}  // namespace limbsmith::app
