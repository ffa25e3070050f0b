#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <span>
#include <tuple>

#include "ecm/job.hpp"
#include "ecm/stages/batch_run.hpp"

namespace limbsmith::ecm {

/// A batch that is to run, from its start or from where an earlier run left it.
struct PendingBatch {
  Batch batch;
  std::optional<Snapshot> snapshot{};
};

/// The curves that have yet to run, given out in batches. No curve is given twice.
class Backlog {
 public:
  /// As Planner::batch_size, for whoever will run the batch; 0 if that is not known yet.
  using Sizer = std::function<std::size_t(const Job& job, const Integer& n, bool mixed)>;

  /// The jobs have been assigned. `interrupted` are batches of theirs, which come first.
  Backlog(std::span<Job> jobs, std::vector<PendingBatch> interrupted);

  /// Begins with the earliest job that has curves left, and fills up with jobs like it, so that
  /// results come in about the order of the input. It leaves equal shares for the other
  /// `free_ranks`. The batch is empty at the end, and for a size of 0.
  PendingBatch next(const Sizer& size_of, std::size_t free_ranks = 1);

 private:
  struct Waiting {
    Job* job;
    CurveSet assigned;

    /// The adjacent curves that are next.
    std::uint64_t left() const;
  };

  struct Queue {
    std::deque<Waiting> jobs;
    Integer widest;
  };

  Batch next_batch(const Sizer& size_of, std::size_t free_ranks);
  Queue* earliest_queue();
  void pop_front(Queue& queue);

  std::deque<PendingBatch> interrupted_;
  std::map<std::tuple<int, bool, Bounds>, Queue> queues_;  // by width and back end
  std::uint64_t curves_ = 0;                               // in the queues
};

}  // namespace limbsmith::ecm
