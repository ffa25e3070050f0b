#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "common/state_options.hpp"
#include "dlog/instance.hpp"

namespace limbsmith::app {

struct DlogOptions {
  CommonOptions common;
  dlog::Instance instance;
  std::optional<std::string> group;
  std::optional<std::string> jsonl;
  std::vector<long> make_group;  ///< the bits of N and of its primes, or nothing
  StateOptions state;
  std::optional<double> time_limit;
  std::optional<std::size_t> memory;
  bool force = false;
  bool json = false;
  bool quiet = false;
};

DlogOptions parse_dlog_options(const Arguments& arguments);

}  // namespace limbsmith::app
