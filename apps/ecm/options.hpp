#pragma once

#include <optional>
#include <string>

#include "common/command_line.hpp"
#include "common/run_flags.hpp"
#include "ecm/job.hpp"
#include "support/output_file.hpp"

namespace limbsmith::app {

struct EcmOptions {
  CommonOptions common;
  ecm::Plan plan;
  std::optional<std::string> factor;  ///< the expression to split completely

  std::string input = "-";
  bool resume = false;                   ///< the input is save lines
  std::optional<std::uint64_t> b1_done;  ///< overrides theirs
  std::optional<std::string> save;
  OutputFile::Mode save_mode = OutputFile::Mode::kNew;
  RunFlags run;

  bool json = false;
  bool quiet = false;
  bool verbose = false;
  bool timestamps = false;

  /// Whether the output is GMP-ECM's lines, rather than one line for each number.
  bool has_transcript() const { return !factor && !json && !quiet; }
  /// Whether the user wants primes, so that a composite that is left must be marked.
  bool wants_primes() const { return factor || plan.digits; }
  /// Whether GMP-ECM would take this command, so that a script written for it may be listening.
  bool is_gmp_ecms() const { return !wants_primes() && !json; }
  /// All that decides the results, which a state file must have been made with.
  std::string describe_run() const;
};

EcmOptions parse_ecm_options(const Arguments& arguments);

}  // namespace limbsmith::app
