#pragma once

#include <functional>
#include <set>
#include <span>
#include <vector>

#include "ecm/backlog.hpp"
#include "ecm/files/save_file.hpp"
#include "ecm/files/state.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::ecm {

/// Where a run's work is kept. Either may be null.
struct Files {
  SaveFile* save = nullptr;
  State* state = nullptr;
};

/// Enters what batches give into their jobs and the files, and keeps the two in step.
/// It serves one thread at a time.
class Ledger {
 public:
  /// `publish` is called whenever listeners have heard something.
  Ledger(Files files, const Plan& plan, int threads, const std::function<void()>& publish)
      : files_(files), plan_(plan), threads_(threads), publish_(publish) {}

  bool has_state() const { return files_.state != nullptr; }

  /// The batches that an earlier run left unfinished.
  std::vector<Lot> interrupted_batches(std::span<Job> jobs);
  /// Their random sigmas must be on the disk before any of their residues.
  void open(std::span<const Job> jobs);

  void absorb(const Batch& batch, const Yield& yield);
  /// The next checkpoint stores the batch's progress, or removes it.
  void keep(const Batch& batch, Snapshot snapshot);
  void drop(const Batch& batch);

  void checkpoint();
  /// At most once a second.
  void checkpoint_if_due();

  /// Reports the finds of a batch that was stopped after stage 1. If stage 2 is cut short, no
  /// checkpoint follows, and a state leaves the residues to the run that ends the batch.
  void salvage(const Batch& batch, const Yield& yield);
  /// Every job has finished.
  void close();

 private:
  Files files_;
  const Plan& plan_;
  int threads_;
  const std::function<void()>& publish_;

  State::Changes changes_;  // since the last checkpoint
  std::set<State::BatchKey> stored_;
  Stopwatch since_checkpoint_;
  bool in_step_ = true;  // else a job may be ahead of its residues in the save file
};

}  // namespace limbsmith::ecm
