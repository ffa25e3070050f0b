#pragma once

#include <functional>
#include <limbsmith/context.hpp>
#include <optional>

#include "support/state_store.hpp"

namespace limbsmith {

/// Nothing if the run is not to be saved.
std::optional<StatePlace> state_place(const RunOptions& options, Monitor& monitor);

/// Calls on_resume if the store, which may be null, came from an automatic file.
void tell_of_resumption(const RunOptions& options, const StateStore* store);

/// Saves an interrupted run's store, which may be null, and gives the exception that says where.
Stopped save_and_stop(StateStore* store);

}  // namespace limbsmith
