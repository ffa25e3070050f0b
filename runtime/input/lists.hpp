#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace limbsmith {

/// Splits at blanks and commas, except inside round brackets, which may hold a function's
/// arguments. Each square bracket is an item of its own.
std::vector<std::string> split_list(std::string_view text);

}  // namespace limbsmith
