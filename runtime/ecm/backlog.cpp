#include "ecm/backlog.hpp"

#include <algorithm>

namespace limbsmith::ecm {

Backlog::Backlog(std::span<Job> jobs, const Batch& running, Planner& planner) : planner_(planner) {
  std::map<const Job*, std::uint64_t> dealt;
  for (const Group& group : running) dealt[group.job] = group.first + group.count;
  for (Job& job : jobs) {
    if (job.finished) continue;
    const std::uint64_t next = dealt.contains(&job) ? dealt.at(&job) : job.curves_done;
    // By the number itself, or a run that goes on after a find would make other batches.
    Queue& queue = queues_[{kernel_words(job.n), job.on_gpu, job.bounds}];
    queue.jobs.push_back({&job, next});
    if (job.n > queue.widest) queue.widest = job.n;
  }
}

Batch Backlog::next() {
  Queue* const queue = earliest_queue();
  if (queue == nullptr) return {};
  const Waiting head = queue->jobs.front();
  std::size_t room = planner_.batch_size(*head.job, head.job->split.cofactor, false);
  const Integer& widest = queue->widest;
  const bool mixed =
      head.left() < room && queue->jobs.size() > 1 && Planner::can_mix(*head.job, widest);
  if (mixed) room = planner_.batch_size(*head.job, widest, true);

  Batch batch;
  while (room > 0 && !queue->jobs.empty() && (mixed || batch.empty())) {
    Waiting& waiting = queue->jobs.front();
    const std::size_t count = std::min(room, waiting.left());
    if (count > 0) {
      batch.push_back({waiting.job, waiting.job->split.cofactor, waiting.next_curve, count});
    }
    waiting.next_curve += count;
    room -= count;
    if (waiting.left() == 0) queue->jobs.pop_front();
  }
  return batch;
}

Backlog::Queue* Backlog::earliest_queue() {
  Queue* earliest = nullptr;
  for (auto& [key, queue] : queues_) {
    while (!queue.jobs.empty() && queue.jobs.front().left() == 0) queue.jobs.pop_front();
    if (queue.jobs.empty()) continue;
    if (earliest == nullptr || queue.jobs.front().job < earliest->jobs.front().job)
      earliest = &queue;
  }
  return earliest;
}

}  // namespace limbsmith::ecm
