#pragma once

#include <functional>
#include <span>

#include "ecm/job.hpp"
#include "ecm/planning/planner.hpp"
#include "ecm/result_recorder.hpp"
#include "ecm/stages/backend_cache.hpp"

namespace limbsmith::cluster {
class Coordinator;
}

namespace limbsmith::ecm {

/// Runs one plan on any number of jobs. The host works on one GPU batch while the next one runs.
class Runner {
 public:
  /// With a `coordinator`, its ranks run the batches. Throws Error if the plan is out of range.
  Runner(const Plan& plan, DeviceSelector& devices, Random& random,
         cluster::Coordinator* coordinator = nullptr);

  /// How many jobs the next call of run() should get, if there are that many.
  std::size_t jobs_wanted() const { return jobs_wanted_on(gpu_is_running_); }
  static std::size_t jobs_wanted_on(bool gpu) { return gpu ? 1 << 16 : 1 << 11; }

  /// Keeps the jobs up to date, so that an exception loses no find. `publish` is called whenever
  /// listeners have heard something, and never while they do.
  void run(std::span<Job> jobs, Files files, const std::function<void()>& publish);

 private:
  class Run;

  DeviceSelector& devices_;
  cluster::Coordinator* coordinator_;
  Planner planner_;
  BackendCache cache_;
  bool gpu_is_running_;
};

}  // namespace limbsmith::ecm
