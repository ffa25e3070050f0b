#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "ecm/job.hpp"
#include "ecm/stages/batch_run.hpp"
#include "support/state_store.hpp"

namespace limbsmith::ecm {

struct RunningBatch {
  Batch batch;
  Snapshot snapshot;
};

/// The work done on a run, in a file. docs/state.md gives the format.
class State {
 public:
  /// The index of a batch's first job, and its first curve.
  using BatchKey = std::pair<std::uint64_t, std::uint64_t>;
  static BatchKey key_of(const Batch& batch) { return {batch[0].job->index, batch[0].first}; }

  struct Changes {
    std::set<const Job*> jobs;
    std::map<BatchKey, std::optional<RunningBatch>> batches;  ///< nothing for one that has ended
  };

  static constexpr std::string_view kSchema = R"(
    CREATE TABLE records (kind TEXT, item INTEGER, content BLOB, checksum INTEGER,
                          PRIMARY KEY (kind, item));
  )";

  /// `run` describes all that decides the results, apart from the numbers. `fits` chooses among
  /// automatic files.
  State(const StatePlace& place, std::string_view run,
        const std::function<bool(State&)>& fits = {});
  /// Within another program's file, whose schema includes kSchema.
  explicit State(StateStore& store) : store_(store) {}

  StateStore& store() { return store_; }

  /// Whether the file has nothing against these being the run's first jobs.
  bool begins_with(std::span<const Job> jobs);
  /// Whether a running batch has jobs both before `index` and from it on.
  bool has_batch_across(std::uint64_t index);

  /// Gives each job the curves and the progress that the file has for its index, if any.
  /// If those are another number's, a named state throws Error, and an automatic one forgets all
  /// from there on. Each job must pass here before it is recorded.
  void restore(std::span<Job> jobs, int threads);

  /// The batches that were running at the last checkpoint, and that `jobs` still need.
  /// Those are consecutive, and have been restored.
  std::vector<RunningBatch> running_batches(std::span<Job> jobs);

  /// Enters all of the changes at once, for the store's next save.
  void record(const Changes& changes, std::optional<std::uint64_t> save_size, int threads);

  /// The size of the save file at the last checkpoint.
  std::optional<std::uint64_t> save_size();
  void record_save_size(std::uint64_t size);

 private:
  struct BatchRecord;
  using JobRecords = std::map<std::uint64_t, std::string>;  // by the index
  using Visit = std::function<void(std::uint64_t item, std::string_view content)>;

  JobRecords job_records(std::uint64_t first, std::uint64_t end);
  std::vector<BatchRecord> batch_records();
  void forget_from(std::uint64_t index);
  void restore(Job& job, const std::string& text);
  void restore_done(Job& job, std::uint64_t leading);
  std::vector<Column> read_cells(std::uint64_t item, std::size_t width, std::size_t curves);
  void put_batch(const RunningBatch& running);
  void remove_batch(std::uint64_t item);
  void put(std::string_view kind, std::uint64_t item, std::string_view content);
  void for_each(std::string_view kind, std::uint64_t first, std::uint64_t end, const Visit& visit);
  std::optional<std::string> get(std::string_view kind, std::uint64_t item);

  std::optional<StateStore> own_store_;
  StateStore& store_;
  std::map<BatchKey, std::uint64_t> items_;  // of the batches that may yet change
};

}  // namespace limbsmith::ecm
