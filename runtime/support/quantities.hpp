#pragma once

#include <string>

namespace limbsmith {

/// Three digits, a space and a metric prefix, ready for a unit: "7.84 G" or "12.0 ".
std::string with_prefix(double value);

/// A rough time in its natural unit: "42 s", "3.5 hours", "2.1e+09 years".
std::string as_duration(double seconds);

}  // namespace limbsmith
