#pragma once

#include <functional>
#include <memory>
#include <span>

#include "ecm/batch_run.hpp"
#include "ecm/job.hpp"
#include "ecm/planner.hpp"
#include "ecm/save_file.hpp"
#include "ecm/state.hpp"

namespace limbsmith::ecm {

/// Where a run's work is kept. Either may be null.
struct Files {
  SaveFile* save = nullptr;
  State* state = nullptr;
};

/// Runs one plan on any number of jobs. The host works on one GPU batch while the next one runs.
class Runner {
 public:
  /// Throws Error if the plan is out of range.
  Runner(const Plan& plan, Processors& processors, Random& random);

  /// How many jobs the next call of run() should get, if there are that many.
  std::size_t appetite() const { return appetite_on(gpu_is_running_); }
  static std::size_t appetite_on(bool gpu) { return gpu ? 1 << 16 : 1 << 11; }

  /// Keeps the jobs up to date, so that an exception loses no find. `publish` is called whenever
  /// listeners have heard something, and never while they do.
  void run(std::span<Job> jobs, Files files, const std::function<void()>& publish);

 private:
  class Shift;

  Backend& backend_at(Placement where);

  Processors& processors_;
  Planner planner_;
  ScalarPieces pieces_;
  std::unique_ptr<Backend> backend_;
  const gpu::Image* backend_image_ = nullptr;
  bool gpu_is_running_;
};

}  // namespace limbsmith::ecm
