#pragma once

#include <optional>
#include <string>

#include "common/command_line.hpp"
#include "ecm/stage1.hpp"

namespace limbsmith::app {

struct EcmOptions {
  CommonOptions common;
  ecm::Stage1Plan plan;
  std::uint64_t b2 = 0;
  std::optional<std::string> factor;  ///< the expression to split completely
  std::string input = "-";
  std::optional<std::string> save;
  bool json = false;
  bool quiet = false;
};

EcmOptions parse_ecm_options(const Arguments& arguments);

}  // namespace limbsmith::app
