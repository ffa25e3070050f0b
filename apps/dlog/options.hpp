#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "dlog/instance.hpp"

namespace limbsmith::app {

struct DlogOptions {
  CommonOptions common;
  dlog::Instance instance;
  std::optional<std::string> group;
  std::optional<std::string> jsonl;
  std::vector<long> make_group;  ///< the bits of N and of its primes, or nothing
  std::optional<std::string> state;
  std::optional<std::size_t> memory;
  bool force = false;
  bool json = false;
};

DlogOptions parse_dlog_options(const Arguments& arguments);

}  // namespace limbsmith::app
