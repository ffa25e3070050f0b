#include "common/state_options.hpp"

#include <cstdlib>

#include "common/deadline.hpp"
#include "support/state_folder.hpp"

namespace limbsmith::app {
namespace {

double state_delay_seconds() {
  constexpr double kDefaultSeconds = 30;
  const char* const text = std::getenv("LIMBSMITH_STATE_DELAY");
  try {
    return text != nullptr ? parse_seconds(text) : kDefaultSeconds;
  } catch (const Error& error) {
    throw Error("LIMBSMITH_STATE_DELAY: {}", error.what());
  }
}

}  // namespace

void StateOptions::declare(CommandLine& command) {
  command.option("--state", "FILE", "Keep the work in FILE, and go on from it",
                 [this](const std::string& text) { file_ = text; });
  command.flag("--no-state", off_, "Neither save a long run by itself, nor go on from one");
}

std::optional<StatePlace> StateOptions::place(Monitor& monitor) const {
  if (file_) return StatePlace{.path = *file_, .monitor = &monitor};
  const auto folder = default_state_folder();
  if (off_ || !folder) return std::nullopt;
  return StatePlace{*folder, true, state_delay_seconds(), &monitor};
}

std::string resumption_notice(const StateStore& store) {
  return fmt::format("going on from {}; --no-state starts anew", store.file().string());
}

void run_with_state(Monitor& monitor, const std::function<StateStore*()>& store,
                    const std::function<void()>& work) {
  try {
    work();
  } catch (const Interrupted&) {
    if (StateStore* const stopped = store(); stopped != nullptr && stopped->automatic()) {
      stopped->save();
      if (stopped->is_saving()) {
        monitor.warn(fmt::format("the same command will go on from {}", stopped->file().string()));
      }
    }
    throw;
  }
  if (StateStore* const ended = store()) ended->finish();
}

}  // namespace limbsmith::app
