#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <tuple>

#include "ecm/job.hpp"
#include "ecm/planner.hpp"

namespace limbsmith::ecm {

/// The curves that have yet to start, dealt out in batches.
class Backlog {
 public:
  /// The jobs have been assigned. `running` is a batch of theirs that needs no dealing.
  Backlog(std::span<Job> jobs, const Batch& running, Planner& planner);

  /// Begins with the earliest job that has curves left, and fills up with those of its kin, so that
  /// results come in about the order of the input. Empty at the end.
  Batch next();

 private:
  struct Waiting {
    Job* job;
    std::uint64_t next_curve;

    std::uint64_t left() const { return job->finished ? 0 : job->curves - next_curve; }
  };

  struct Queue {
    std::deque<Waiting> jobs;
    Integer widest;
  };

  Queue* earliest_queue();

  Planner& planner_;
  std::map<std::tuple<int, bool, Bounds>, Queue> queues_;  // by width and back end
};

}  // namespace limbsmith::ecm
