#pragma once

#include <limbsmith/dlog.hpp>
#include <optional>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "common/run_flags.hpp"

namespace limbsmith::app {

struct DlogArguments {
  CommonOptions common;
  DlogProblem problem;
  std::optional<std::string> group;
  std::optional<std::string> jsonl;
  std::vector<long> make_group;  ///< the bits of N and of its primes, or nothing
  RunFlags run;
  std::optional<std::size_t> memory;
  bool force = false;
  bool json = false;
  bool quiet = false;
};

DlogArguments parse_dlog_options(const Arguments& arguments);

}  // namespace limbsmith::app
