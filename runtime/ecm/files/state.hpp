#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "ecm/job.hpp"
#include "ecm/stages/batch_run.hpp"
#include "support/database.hpp"

namespace limbsmith::ecm {

struct RunningBatch {
  Batch batch;
  Snapshot snapshot;
};

/// The work done on a run, in a file. docs/ecm.md gives the format.
class State {
 public:
  /// The index of a batch's first job, and its first curve.
  using BatchKey = std::pair<std::uint64_t, std::uint64_t>;
  static BatchKey key_of(const Batch& batch) { return {batch[0].job->index, batch[0].first}; }

  struct Changes {
    std::set<const Job*> jobs;
    std::map<BatchKey, std::optional<RunningBatch>> batches;  ///< nothing for one that has ended
  };

  /// `run` describes all that decides the results, apart from the numbers.
  State(const std::filesystem::path& path, std::string_view run);

  /// Gives the job the curves and the progress that the file has for its index, if any.
  /// Throws Error if those are another number's. Each job must pass here before a checkpoint.
  void restore(Job& job);

  /// The batches that were running at the last checkpoint, and that `jobs` still need.
  /// Those are consecutive, and have been restored.
  std::vector<RunningBatch> running_batches(std::span<Job> jobs);

  /// Stores all of the changes at once.
  void checkpoint(const Changes& changes, std::optional<std::uint64_t> save_size);

  /// The size of the save file at the last checkpoint.
  std::optional<std::uint64_t> save_size();
  void record_save_size(std::uint64_t size);

 private:
  void restore_done(Job& job, std::uint64_t leading);
  std::vector<Column> read_cells(std::uint64_t item, std::size_t width, std::size_t curves);
  void put_batch(const RunningBatch& running);
  void remove_batch(std::uint64_t item);
  void put(std::string_view kind, std::uint64_t item, std::string_view content);
  std::optional<std::string> get(std::string_view kind, std::uint64_t item);

  std::filesystem::path path_;
  Database database_;
  std::map<BatchKey, std::uint64_t> items_;  // of the batches that may yet change
};

}  // namespace limbsmith::ecm
