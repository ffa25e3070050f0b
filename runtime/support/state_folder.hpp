#pragma once

// The folder in which runs save themselves. A file is named JOB-START-RANDOM.state, by a hash of
// its job and the Unix time at which the run first saved.

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "support/locked_file.hpp"

namespace limbsmith {

/// $XDG_STATE_HOME/limbsmith, or ~/.local/state/limbsmith. Nothing if the user has no home.
std::optional<std::filesystem::path> default_state_folder();

/// The files that may be `job`'s, those of the longest runs first.
std::vector<std::filesystem::path> state_files_of(const std::filesystem::path& folder,
                                                  std::string_view job);

/// Makes the folder too, for its owner alone. Throws std::system_error.
LockedFile new_state_file(const std::filesystem::path& folder, std::string_view job);

/// Removes the files that no run holds, if they are 30 days old or not among the 500 longest runs'.
void prune_state_files(const std::filesystem::path& folder);

}  // namespace limbsmith
