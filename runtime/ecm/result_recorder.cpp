#include "ecm/result_recorder.hpp"

#include <utility>

#include "ecm/process_output.hpp"
#include "support/finally.hpp"

namespace limbsmith::ecm {

std::vector<PendingBatch> ResultRecorder::interrupted_batches(std::span<Job> jobs) {
  std::vector<PendingBatch> pending_batches;
  if (!has_state()) return pending_batches;
  for (auto& [batch, snapshot] : files_.state->running_batches(jobs)) {
    const Job& open = *std::ranges::find(batch, false, [](const Group& group) {
                         return group.job->finished;
                       })->job;
    batch.front().job->on_gpu = open.on_gpu;  // the first speaks for the batch, even if finished
    batch.front().job->bounds = open.bounds;
    stored_.insert(State::key_of(batch));
    pending_batches.push_back({std::move(batch), std::move(snapshot)});
  }
  return pending_batches;
}

bool ResultRecorder::wants_snapshot(double seconds) const {
  if (!has_state()) return false;
  const StateStore& store = files_.state->store();
  return store.is_overdue() || (seconds >= plan_.checkpoint_seconds && store.can_afford_a_save());
}

void ResultRecorder::open(std::span<const Job> jobs) {
  if (!has_state() || files_.save == nullptr) return;
  for (const Job& job : jobs) {
    if (!job.finished && job.done.count() == 0) changes_.jobs.insert(&job);
  }
  checkpoint();
}

void ResultRecorder::absorb(const Batch& batch, const BatchOutput& output) {
  const bool was_in_step = std::exchange(in_step_, false);
  finally([&] { process_output(batch, output, plan_, files_.save, devices_); }, publish_);
  in_step_ = was_in_step;
  if (!has_state()) return;
  for (const Group& group : batch) changes_.jobs.insert(group.job);
  drop(batch);
  // Now, while the next batch runs, unless that would mean a flush of the save file each time.
  if (files_.save == nullptr) record();
  checkpoint_if_due();
}

void ResultRecorder::keep(const Batch& batch, Snapshot snapshot) {
  if (!has_state()) return;
  for (const Group& group : batch) {
    if (!group.job->refused) changes_.jobs.insert(group.job);
  }
  stored_.insert(State::key_of(batch));
  changes_.batches[State::key_of(batch)] = RunningBatch{batch, std::move(snapshot)};
}

void ResultRecorder::drop(const Batch& batch) {
  const State::BatchKey key = State::key_of(batch);
  if (stored_.erase(key) > 0) changes_.batches[key].reset();
}

void ResultRecorder::record() {
  if (!in_step_ || (changes_.jobs.empty() && changes_.batches.empty())) return;
  if (files_.save != nullptr && is_saving()) files_.save->flush_to_disk();
  files_.state->record(changes_,
                       files_.save ? std::optional(files_.save->settled_size()) : std::nullopt,
                       devices_.threads());
  changes_ = {};
}

void ResultRecorder::checkpoint() {
  if (!is_saving()) return;
  record();
  files_.state->store().save();
  since_checkpoint_ = {};
}

void ResultRecorder::checkpoint_if_due() {
  constexpr double kLeastSecondsToACheckpoint = 1;
  if (!has_state() || since_checkpoint_.seconds() < kLeastSecondsToACheckpoint) return;
  if (files_.state->store().can_afford_a_save()) checkpoint();
}

void ResultRecorder::record_partial(const Batch& batch, const BatchOutput& output) {
  if (!output.cut_short) {
    absorb(batch, output);
    return checkpoint();
  }
  in_step_ = false;
  SaveFile* const save = has_state() && !files_.state->store().automatic() ? nullptr : files_.save;
  finally([&] { process_output(batch, output, plan_, save, devices_); }, publish_);
}

void ResultRecorder::close() {
  for (const State::BatchKey& key : std::exchange(stored_, {})) changes_.batches[key].reset();
  if (files_.save != nullptr) files_.save->end_portion();
  if (!has_state()) return;
  record();
  files_.state->store().save_if_affordable();
}

}  // namespace limbsmith::ecm
