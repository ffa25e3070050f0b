#include "ecm/backlog.hpp"

#include <algorithm>

#include "ecm/planning/planner.hpp"

namespace limbsmith::ecm {

std::uint64_t Backlog::Waiting::left() const {
  const auto [first, end] = assigned.first_gap(job->curves);
  return job->finished ? 0 : end - first;
}

Backlog::Backlog(std::span<Job> jobs, std::vector<PendingBatch> interrupted) {
  std::multimap<const Job*, Group> begun;
  for (PendingBatch& pending : interrupted) {
    for (const Group& group : pending.batch) begun.emplace(group.job, group);
    interrupted_.push_back(std::move(pending));
  }
  for (Job& job : jobs) {
    if (job.finished) continue;
    // By the number itself, or a run that goes on after a find would make other batches.
    Queue& queue = queues_[{kernel_words(job.n), job.on_gpu, job.bounds}];
    CurveSet& assigned = queue.jobs.emplace_back(Waiting{&job, job.done}).assigned;
    for (auto [at, end] = begun.equal_range(&job); at != end; ++at) {
      assigned.add(at->second.first, at->second.count);
    }
    curves_ += job.curves - assigned.count();
    if (job.n > queue.widest) queue.widest = job.n;
  }
}

PendingBatch Backlog::next(const Sizer& size_of, std::size_t free_ranks) {
  while (!interrupted_.empty() && all_finished(interrupted_.front().batch))
    interrupted_.pop_front();
  PendingBatch pending;
  if (interrupted_.empty()) {
    pending.batch = next_batch(size_of, free_ranks);
  } else {
    pending = std::move(interrupted_.front());
    interrupted_.pop_front();
  }
  return pending;
}

Batch Backlog::next_batch(const Sizer& size_of, std::size_t free_ranks) {
  Queue* const queue = earliest_queue();
  if (queue == nullptr) return {};
  const Job& head = *queue->jobs.front().job;
  std::size_t room = size_of(head, head.split.cofactor, false);
  const bool mixed = queue->jobs.front().left() < room && queue->jobs.size() > 1 &&
                     Planner::can_mix(head, queue->widest);
  if (mixed) room = size_of(head, queue->widest, true);
  room = std::min(room, divide_up(curves_, free_ranks));

  Batch batch;
  while (room > 0 && !queue->jobs.empty() && (mixed || batch.empty())) {
    Waiting& waiting = queue->jobs.front();
    const std::uint64_t first = waiting.assigned.first_gap(waiting.job->curves).first;
    const std::size_t count = std::min(room, waiting.left());
    if (count > 0) batch.push_back({waiting.job, waiting.job->split.cofactor, first, count});
    waiting.assigned.add(first, count);
    curves_ -= count;
    room -= count;
    if (waiting.left() > 0) break;  // a batch has one group of a job
    pop_front(*queue);
  }
  return batch;
}

Backlog::Queue* Backlog::earliest_queue() {
  Queue* earliest = nullptr;
  for (auto& [key, queue] : queues_) {
    while (!queue.jobs.empty() && queue.jobs.front().left() == 0) pop_front(queue);
    if (queue.jobs.empty()) continue;
    if (earliest == nullptr || queue.jobs.front().job < earliest->jobs.front().job) {
      earliest = &queue;
    }
  }
  return earliest;
}

void Backlog::pop_front(Queue& queue) {
  curves_ -= queue.jobs.front().job->curves - queue.jobs.front().assigned.count();
  queue.jobs.pop_front();
}

}  // namespace limbsmith::ecm
