#pragma once

#include <functional>
#include <set>
#include <span>
#include <vector>

#include "ecm/backlog.hpp"
#include "ecm/files/save_file.hpp"
#include "ecm/files/state.hpp"
#include "gpu/device_selector.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::ecm {

/// Where a run's work is kept. Either may be null.
struct Files {
  SaveFile* save = nullptr;
  State* state = nullptr;
};

/// Enters what batches give into their jobs and the files, and keeps the two in step.
/// It serves one thread at a time.
class ResultRecorder {
 public:
  /// `publish` is called whenever listeners have heard something.
  ResultRecorder(Files files, const Plan& plan, const DeviceSelector& devices,
                 const std::function<void()>& publish)
      : files_(files), plan_(plan), devices_(devices), publish_(publish) {}

  bool has_state() const { return files_.state != nullptr; }
  /// Whether a checkpoint would now reach the disk.
  bool is_saving() const { return has_state() && files_.state->store().is_saving(); }
  /// For a batch that has had no snapshot for `seconds`.
  bool wants_snapshot(double seconds) const;

  /// The batches that an earlier run left unfinished.
  std::vector<PendingBatch> interrupted_batches(std::span<Job> jobs);
  /// Their random sigmas must be on the disk before any of their residues.
  void open(std::span<const Job> jobs);

  void absorb(const Batch& batch, const BatchOutput& output);
  /// The next checkpoint stores the batch's progress, or removes it.
  void keep(const Batch& batch, Snapshot snapshot);
  void drop(const Batch& batch);

  void checkpoint();
  /// At most once a second, and less often if the state is large.
  void checkpoint_if_due();

  /// Reports the finds of a batch that was stopped after stage 1. If stage 2 is cut short, no
  /// checkpoint follows, and a named state leaves the residues to the run that ends the batch.
  void record_partial(const Batch& batch, const BatchOutput& output);
  /// Every job has finished.
  void close();

 private:
  void record();

  Files files_;
  const Plan& plan_;
  const DeviceSelector& devices_;
  const std::function<void()>& publish_;

  State::Changes changes_;  // since the last record()
  std::set<State::BatchKey> stored_;
  Stopwatch since_checkpoint_;
  bool in_step_ = true;  // else a job may be ahead of its residues in the save file
};

}  // namespace limbsmith::ecm
