#pragma once

#include <functional>
#include <limbsmith/context.hpp>
#include <optional>
#include <string>

#include "common/command_line.hpp"

namespace limbsmith::app {

/// --state, --no-state and --time-limit.
class RunFlags {
 public:
  /// `at_the_limit` ends the help of --time-limit.
  void declare(CommandLine& command, const std::string& at_the_limit);
  /// After the command line has been parsed.
  static void check(const CommandLine& command) { command.forbid_with("--state", {"--no-state"}); }

  /// An app's time counts from its own start, so the options have no limit.
  /// `tell` hears of a resumption.
  RunOptions options(const std::function<void(const std::string&)>& tell) const;
  /// The one that the user has named, or nothing.
  const std::string& state_file() const { return file_; }
  std::optional<double> time_limit() const { return time_limit_; }

 private:
  std::string file_;
  bool off_ = false;
  std::optional<double> time_limit_;
};

/// Says where a stopped run is kept, and that it has met the time limit. If a signal has stopped
/// it, this throws Interrupted.
void report_stop(const Stopped& stop, Console& console);

}  // namespace limbsmith::app
