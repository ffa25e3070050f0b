#pragma once

#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "cryptonight/backend.hpp"

namespace limbsmith::app {

struct HashOptions {
  CommonOptions common;
  cryptonight::Settings settings;
  std::vector<std::string> files;  ///< never empty; "-" is stdin
  bool hex = false;
  bool bench = false;
  bool json = false;
};

HashOptions parse_hash_options(const Arguments& arguments);

}  // namespace limbsmith::app
