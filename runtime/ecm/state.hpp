#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ecm/batch_run.hpp"
#include "ecm/job.hpp"
#include "support/database.hpp"

namespace limbsmith::ecm {

struct RunningBatch {
  Batch batch;
  Snapshot snapshot;
};

/// The work done on a run, in a file. docs/ecm.md gives the format.
class State {
 public:
  /// `run` describes all that decides the results, apart from the numbers.
  State(const std::filesystem::path& path, std::string_view run);

  /// Gives the job the curves and the progress that the file has for its index, if any.
  /// Throws Error if those are another number's.
  void restore(Job& job);

  /// The batch that was running at the last checkpoint, if it is of `jobs`, which are consecutive.
  std::optional<RunningBatch> running_batch(std::span<Job> jobs);

  /// Stores `jobs`, and replaces the running batch, all at once.
  void checkpoint(std::span<const Job* const> jobs, const std::optional<RunningBatch>& running,
                  std::optional<std::uint64_t> save_size);

  /// The size of the save file at the last checkpoint.
  std::optional<std::uint64_t> save_size();
  void record_save_size(std::uint64_t size);

 private:
  void put(std::string_view kind, std::uint64_t item, std::string_view content);
  std::optional<std::string> get(std::string_view kind, std::uint64_t item);

  std::filesystem::path path_;
  Database database_;
};

}  // namespace limbsmith::ecm
