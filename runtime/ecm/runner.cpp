#include "ecm/runner.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <set>

#include "ecm/backlog.hpp"
#include "ecm/harvest.hpp"
#include "support/error.hpp"
#include "support/finally.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::ecm {
namespace {

/// Unwinds a batch whose result nobody needs any more.
struct Abandoned {};

bool all_finished(const Batch& batch) {
  return std::ranges::all_of(batch, [](const Group& group) { return group.job->finished; });
}

}  // namespace

/// One call of run().
class Runner::Shift {
 public:
  Shift(Runner& runner, std::span<Job> jobs, Files files, const std::function<void()>& publish)
      : runner_(runner), jobs_(jobs), files_(files), publish_(publish) {}

  void run() {
    prepare_jobs();
    std::optional<RunningBatch> earlier = interrupted_batch();
    announce_jobs();
    finally([&] { run_batches(std::move(earlier)); }, [&] { wind_up(); });
    // Not after a failure, when a job may be ahead of its residues in the save file.
    if (!changed_.empty()) checkpoint(std::nullopt);
  }

 private:
  void prepare_jobs() {
    std::map<std::pair<int, std::uint64_t>, std::vector<Job*>> families;
    for (Job& job : jobs_) {
      runner_.planner_.admit(job);
      if (files_.state != nullptr) files_.state->restore(job);
      if (!job.finished) families[Planner::kinship(job)].push_back(&job);
    }
    for (const auto& [kinship, kin] : families) {
      try {
        runner_.planner_.assign(kin);
        // With a state, every run must get the same jobs at a time.
        if (kin.front()->on_gpu && files_.state == nullptr) runner_.gpu_is_running_ = true;
      } catch (const Refused& refusal) {
        for (Job* job : kin) {
          job->listener->on_refusal(refusal.what());
          job->finished = true;
          refused_.insert(job);
        }
      }
    }
  }

  /// The batch that an earlier run left unfinished, if any of its jobs still needs it.
  std::optional<RunningBatch> interrupted_batch() {
    auto running = files_.state != nullptr ? files_.state->running_batch(jobs_) : std::nullopt;
    if (!running || all_finished(running->batch)) return std::nullopt;
    const Batch& batch = running->batch;
    const Job& open = *std::ranges::find(batch, false, [](const Group& group) {
                         return group.job->finished;
                       })->job;
    batch.front().job->on_gpu = open.on_gpu;  // the first speaks for the batch, even if finished
    batch.front().job->bounds = open.bounds;
    monitor_.note("going on with the batch of the last checkpoint");
    return running;
  }

  void announce_jobs() {
    parallel_for(threads_, jobs_.size(), [&](std::size_t i) {
      const Job& job = jobs_[i];
      if (refused_.contains(&job)) return;
      job.listener->on_start(job);
      if (job.finished) job.listener->on_end(job);
    });
    publish_();
    const auto first = std::ranges::find(jobs_, false, &Job::finished);
    if (first == jobs_.end()) return;
    double curves = 0;
    for (const Job& job : jobs_) {
      if (!job.finished) curves += static_cast<double>(job.curves - job.curves_done);
    }
    monitor_.begin(fmt::format("B1 = {}", first->bounds.b1), curves, "curves");
  }

  void run_batches(std::optional<RunningBatch> earlier) {
    Backlog backlog(jobs_, earlier ? earlier->batch : Batch{}, runner_.planner_);
    if (!earlier) checkpoint_new_jobs();
    for (Batch batch = earlier ? earlier->batch : backlog.next(); !batch.empty();) {
      std::optional<Yield> yield = run_batch(batch, earlier ? &earlier->snapshot : nullptr);
      earlier.reset();
      await_harvest();
      abandon_ = false;
      const bool overlap = yield && batch.front().job->on_gpu;
      if (yield && !overlap) absorb(batch, *yield);
      Batch next = backlog.next();
      if (overlap) start_harvest(std::move(batch), std::move(*yield), next);
      batch = std::move(next);
    }
  }

  /// Gives nothing if the batch before has meanwhile finished all of its jobs.
  std::optional<Yield> run_batch(const Batch& batch, const Snapshot* earlier) {
    const Placement where = runner_.planner_.place(batch);
    BatchRun run(batch, runner_.backend_at(where), where.device != nullptr || plan_.own_stage2,
                 plan_.limits, threads_);
    if (earlier != nullptr) run.restore(*earlier);
    const auto keep = [&] {
      await_harvest();
      if (files_.state != nullptr) return checkpoint(RunningBatch{batch, run.snapshot()});
      if (run.stage1_done()) absorb(batch, run.yield());
    };
    try {
      run.finish(runner_.pieces_, [&](double curves) {
        if (abandon_) throw Abandoned{};
        if (files_.state != nullptr && since_snapshot_.seconds() >= plan_.checkpoint_seconds) {
          since_snapshot_ = {};
          keep();
        }
        monitor_.advance(curves);
      });
    } catch (const Abandoned&) {
      return std::nullopt;
    } catch (const Interrupted&) {
      keep();
      throw;
    } catch (const WrongResult&) {
      throw;
    } catch (const Error&) {
      if (run.stage1_done()) keep();  // stage 2 may just have run out of memory
      throw;
    }
    return run.yield();
  }

  void start_harvest(Batch batch, Yield yield, const Batch& next) {
    auto work = [this, batch = std::move(batch), yield = std::move(yield), next] {
      try {
        absorb(batch, yield);
        abandon_ = all_finished(next);
      } catch (...) {
        abandon_ = true;
        throw;
      }
    };
    harvesting_ = std::async(std::launch::async, std::move(work));
  }

  void await_harvest() {
    if (harvesting_.valid()) harvesting_.get();
  }

  void absorb(const Batch& batch, const Yield& yield) {
    constexpr double kLeastSecondsToACheckpoint = 1;
    finally([&] { harvest(batch, yield, plan_.stop_at_find, files_.save, threads_); }, publish_);
    if (files_.state == nullptr) return;
    for (const Group& group : batch) changed_.insert(group.job);
    if (since_checkpoint_.seconds() >= kLeastSecondsToACheckpoint) checkpoint(std::nullopt);
  }

  /// Their random sigmas must be on the disk before any of their residues.
  void checkpoint_new_jobs() {
    if (files_.state == nullptr) return;
    for (const Job& job : jobs_) {
      if (!job.finished && job.curves_done == 0) changed_.insert(&job);
    }
    if (!changed_.empty()) checkpoint(std::nullopt);
  }

  void checkpoint(const std::optional<RunningBatch>& running) {
    const auto save_size = files_.save ? std::optional(files_.save->secure()) : std::nullopt;
    files_.state->checkpoint(std::vector(changed_.begin(), changed_.end()), running, save_size);
    changed_.clear();
    since_checkpoint_ = {};
  }

  void wind_up() {
    finally([&] { await_harvest(); },
            [&] {
              for (const Job& job : jobs_) {
                if (!job.finished) job.listener->on_end(job);
              }
              publish_();
            });
  }

  Runner& runner_;
  std::span<Job> jobs_;
  Files files_;
  const std::function<void()>& publish_;
  const Plan& plan_ = runner_.planner_.plan();
  Monitor& monitor_ = runner_.processors_.monitor();
  int threads_ = runner_.processors_.threads();

  std::set<const Job*> refused_;
  std::set<const Job*> changed_;  // since the last checkpoint
  Stopwatch since_checkpoint_;
  Stopwatch since_snapshot_;
  std::atomic<bool> abandon_ = false;
  std::future<void> harvesting_;
};

Runner::Runner(const Plan& plan, Processors& processors, Random& random)
    : processors_(processors),
      planner_(plan, processors, random),
      gpu_is_running_(processors.gpu_required()) {}

void Runner::run(std::span<Job> jobs, Files files, const std::function<void()>& publish) {
  if (!jobs.empty()) Shift(*this, jobs, files, publish).run();
}

Backend& Runner::backend_at(Placement where) {
  if (!backend_ || backend_image_ != where.image) {
    backend_ = make_backend(where, processors_.threads());
    backend_image_ = where.image;
  }
  return *backend_;
}

}  // namespace limbsmith::ecm
