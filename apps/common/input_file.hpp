#pragma once

#include <istream>
#include <memory>
#include <string>

namespace limbsmith::app {

/// The file, or stdin for "-". Throws Error with the cause if it cannot be opened.
std::unique_ptr<std::istream> open_input(const std::string& path);

}  // namespace limbsmith::app
