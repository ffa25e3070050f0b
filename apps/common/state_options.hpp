#pragma once

#include <optional>
#include <string>

#include "common/command_line.hpp"
#include "support/state_store.hpp"

namespace limbsmith::app {

/// --state and --no-state.
class StateOptions {
 public:
  void declare(CommandLine& command);
  /// After the command line has been parsed.
  static void check(const CommandLine& command) { command.forbid_with("--state", {"--no-state"}); }

  /// The one that the user has named.
  const std::optional<std::string>& file() const { return file_; }
  /// Nothing if the run is not to be saved.
  std::optional<StatePlace> place(Monitor& monitor) const;

 private:
  std::optional<std::string> file_;
  bool off_ = false;
};

/// Says that a run goes on from a file that the user has not named.
std::string resumption_notice(const StateStore& store);

/// Runs `work`, and then ends the store. If the work is stopped, this says where it is kept.
/// `store` gives null if there is none by then.
void run_with_state(Monitor& monitor, const std::function<StateStore*()>& store,
                    const std::function<void()>& work);

}  // namespace limbsmith::app
