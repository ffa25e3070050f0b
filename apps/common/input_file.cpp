#include "common/input_file.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <system_error>

#include "support/error.hpp"

namespace limbsmith::app {

std::unique_ptr<std::istream> open_input(const std::string& path) {
  if (path == "-") {
    // Once it is apart from C's stdin, cin has a buffer and tells a failure from the end.
    std::ios::sync_with_stdio(false);
    return std::make_unique<std::istream>(std::cin.rdbuf());
  }
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw Error("cannot read {}: it is a directory", path);
  }
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file) throw Error("cannot read {}: {}", path, std::generic_category().message(errno));
  return file;
}

}  // namespace limbsmith::app
