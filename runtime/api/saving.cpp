#include "api/saving.hpp"

#include <cstdlib>

#include "input/bound.hpp"
#include "support/state_folder.hpp"

namespace limbsmith {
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

std::optional<StatePlace> state_place(const RunOptions& options, Monitor& monitor) {
  if (!options.state_file.empty())
    return StatePlace{.path = options.state_file, .monitor = &monitor};
  const auto folder = default_state_folder();
  if (!options.save_automatically || !folder) return std::nullopt;
  return StatePlace{*folder, true, state_delay_seconds(), &monitor};
}

void tell_of_resumption(const RunOptions& options, const StateStore* store) {
  if (store != nullptr && store->resumed_by_itself() && options.on_resume) {
    options.on_resume(store->file());
  }
}

Stopped save_and_stop(StateStore* store) {
  if (store == nullptr || !store->automatic()) return Stopped();  // a named one saves as it closes
  store->save();
  return Stopped(store->is_saving() ? store->file() : std::filesystem::path());
}

}  // namespace limbsmith
