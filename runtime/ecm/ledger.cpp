#include "ecm/ledger.hpp"

#include <utility>

#include "ecm/harvest.hpp"
#include "support/finally.hpp"

namespace limbsmith::ecm {

std::vector<Lot> Ledger::interrupted_batches(std::span<Job> jobs) {
  std::vector<Lot> lots;
  if (!has_state()) return lots;
  for (auto& [batch, snapshot] : files_.state->running_batches(jobs)) {
    const Job& open = *std::ranges::find(batch, false, [](const Group& group) {
                         return group.job->finished;
                       })->job;
    batch.front().job->on_gpu = open.on_gpu;  // the first speaks for the batch, even if finished
    batch.front().job->bounds = open.bounds;
    stored_.insert(State::key_of(batch));
    lots.push_back({std::move(batch), std::move(snapshot)});
  }
  return lots;
}

bool Ledger::wants_snapshot(double seconds) const {
  if (!has_state()) return false;
  const StateStore& store = files_.state->store();
  return store.is_overdue() || (seconds >= plan_.checkpoint_seconds && store.can_afford_a_save());
}

void Ledger::open(std::span<const Job> jobs) {
  if (!has_state() || files_.save == nullptr) return;
  for (const Job& job : jobs) {
    if (!job.finished && job.done.count() == 0) changes_.jobs.insert(&job);
  }
  checkpoint();
}

void Ledger::absorb(const Batch& batch, const Yield& yield) {
  const bool was_in_step = std::exchange(in_step_, false);
  finally([&] { harvest(batch, yield, plan_, files_.save, processors_); }, publish_);
  in_step_ = was_in_step;
  if (!has_state()) return;
  for (const Group& group : batch) changes_.jobs.insert(group.job);
  drop(batch);
  // Now, while the next batch runs, unless that would mean a flush of the save file each time.
  if (files_.save == nullptr) record();
  checkpoint_if_due();
}

void Ledger::keep(const Batch& batch, Snapshot snapshot) {
  if (!has_state()) return;
  for (const Group& group : batch) {
    if (!group.job->refused) changes_.jobs.insert(group.job);
  }
  stored_.insert(State::key_of(batch));
  changes_.batches[State::key_of(batch)] = RunningBatch{batch, std::move(snapshot)};
}

void Ledger::drop(const Batch& batch) {
  const State::BatchKey key = State::key_of(batch);
  if (stored_.erase(key) > 0) changes_.batches[key].reset();
}

void Ledger::record() {
  if (!in_step_ || (changes_.jobs.empty() && changes_.batches.empty())) return;
  if (files_.save != nullptr && is_saving()) files_.save->flush_to_disk();
  files_.state->record(changes_,
                       files_.save ? std::optional(files_.save->settled_size()) : std::nullopt,
                       processors_.threads());
  changes_ = {};
}

void Ledger::checkpoint() {
  if (!is_saving()) return;
  record();
  files_.state->store().save();
  since_checkpoint_ = {};
}

void Ledger::checkpoint_if_due() {
  constexpr double kLeastSecondsToACheckpoint = 1;
  if (!has_state() || since_checkpoint_.seconds() < kLeastSecondsToACheckpoint) return;
  if (files_.state->store().can_afford_a_save()) checkpoint();
}

void Ledger::salvage(const Batch& batch, const Yield& yield) {
  if (!yield.cut_short) {
    absorb(batch, yield);
    return checkpoint();
  }
  in_step_ = false;
  SaveFile* const save = has_state() && !files_.state->store().automatic() ? nullptr : files_.save;
  finally([&] { harvest(batch, yield, plan_, save, processors_); }, publish_);
}

void Ledger::close() {
  for (const State::BatchKey& key : std::exchange(stored_, {})) changes_.batches[key].reset();
  if (files_.save != nullptr) files_.save->end_portion();
  if (!has_state()) return;
  record();
  files_.state->store().save_if_affordable();
}

}  // namespace limbsmith::ecm
