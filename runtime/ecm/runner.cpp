#include "ecm/runner.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>

#include "ecm/backlog.hpp"
#include "ecm/ranks/scheduler.hpp"
#include "ecm/refine.hpp"
#include "support/error.hpp"
#include "support/finally.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::ecm {
namespace {

/// Unwinds a batch whose result nobody needs any more.
struct Abandoned {};

}  // namespace

/// One call of run().
class Runner::Run {
 public:
  Run(Runner& runner, std::span<Job> jobs, Files files, const std::function<void()>& publish)
      : runner_(runner), jobs_(jobs), files_(files), publish_(publish) {}

  void run() {
    prepare_jobs();
    std::vector<PendingBatch> earlier = recorder_.interrupted_batches(jobs_);
    if (earlier.size() == 1) monitor_.note("going on with the batch of the last checkpoint");
    if (earlier.size() > 1) {
      monitor_.note(fmt::format("going on with {} batches of the last checkpoint", earlier.size()));
    }
    announce_jobs();
    finally([&] { run_batches(Backlog(jobs_, std::move(earlier))); }, [&] { wind_up(); });
    recorder_.close();
  }

 private:
  void prepare_jobs() {
    std::map<std::pair<int, std::uint64_t>, std::vector<Job*>> families;
    for (Job& job : jobs_) runner_.planner_.admit(job);
    if (files_.state != nullptr) files_.state->restore(jobs_, threads_);
    parallel_for(threads_, jobs_.size(),
                 [&](std::size_t i) { examine(jobs_[i], plan_, monitor_); });
    for (Job& job : jobs_) {
      if (!job.finished) families[Planner::batch_key(job)].push_back(&job);
    }
    for (const auto& [batch_key, similar] : families) {
      try {
        runner_.planner_.assign(similar);
        // With a named state, every run must get the same jobs at a time.
        const bool named = files_.state != nullptr && !files_.state->store().automatic();
        if (similar.front()->on_gpu && !named) runner_.gpu_is_running_ = true;
      } catch (const Refused& refusal) {
        for (Job* job : similar) {
          job->listener->on_refusal(refusal.what());
          job->finished = job->refused = true;
        }
      }
    }
  }

  void announce_jobs() {
    parallel_for(threads_, jobs_.size(), [&](std::size_t i) {
      const Job& job = jobs_[i];
      if (job.refused) return;
      job.listener->on_start(job);
      if (job.finished) job.listener->on_end(job);
    });
    publish_();
    const auto first = std::ranges::find(jobs_, false, &Job::finished);
    if (first == jobs_.end()) return;
    double curves = 0;
    for (const Job& job : jobs_) {
      if (!job.finished) curves += static_cast<double>(job.curves - job.done.count());
    }
    monitor_.begin(fmt::format("B1 = {}", first->bounds.b1), curves, "curves");
  }

  void run_batches(Backlog backlog) {
    recorder_.open(jobs_);
    if (runner_.coordinator_ != nullptr) {
      return schedule_on_ranks(backlog, recorder_, plan_, *runner_.coordinator_, runner_.devices_);
    }
    const auto size_of = [&](const Job& job, const Integer& n, bool mixed) {
      return runner_.planner_.batch_size(job, n, mixed);
    };
    for (PendingBatch pending = backlog.next(size_of); !pending.batch.empty();) {
      std::optional<BatchOutput> output = run_batch(pending.batch, std::move(pending.snapshot));
      await_results();
      abandon_ = false;
      const bool overlap = output && pending.batch.front().job->on_gpu;
      if (output && !overlap) recorder_.absorb(pending.batch, *output);
      PendingBatch next = backlog.next(size_of);
      if (overlap) start_processing(std::move(pending.batch), std::move(*output), next.batch);
      pending = std::move(next);
    }
  }

  /// Gives nothing if the batch before has meanwhile finished all of its jobs.
  std::optional<BatchOutput> run_batch(const Batch& batch, std::optional<Snapshot> earlier) {
    BatchRun run =
        runner_.cache_.start(batch, runner_.planner_.place(batch), plan_, runner_.devices_);
    if (earlier) run.restore(*std::exchange(earlier, std::nullopt));
    const auto keep = [&] {
      await_results();
      if (!recorder_.is_saving()) return;
      recorder_.keep(batch, run.snapshot());
      recorder_.checkpoint();
    };
    const auto record_partial = [&] {
      await_results();
      finally(keep, [&] {
        if (run.stage1_done()) recorder_.record_partial(batch, run.output());
      });
    };
    try {
      run.finish(runner_.cache_.pieces(), [&](double curves) {
        if (abandon_) throw Abandoned{};
        if (wants_snapshot()) {
          since_snapshot_ = {};
          keep();
        }
        monitor_.advance(curves);
      });
    } catch (const Abandoned&) {
      return std::nullopt;
    } catch (const Interrupted&) {
      record_partial();
      throw;
    } catch (const WrongResult&) {
      await_results();
      recorder_.drop(batch);  // the fault may be older than its snapshot
      recorder_.checkpoint();
      throw;
    } catch (const Error&) {
      if (run.stage1_done()) record_partial();  // stage 2 may just have run out of memory
      throw;
    }
    return run.output();
  }

  /// The recorder is not asked while another thread uses it.
  bool wants_snapshot() const {
    const bool in_use = processing_.valid() &&
                        processing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
    return !in_use && recorder_.wants_snapshot(since_snapshot_.seconds());
  }

  void start_processing(Batch batch, BatchOutput output, const Batch& next) {
    auto work = [this, batch = std::move(batch), output = std::move(output), next] {
      try {
        recorder_.absorb(batch, output);
        abandon_ = all_finished(next);
      } catch (...) {
        abandon_ = true;
        throw;
      }
    };
    processing_ = std::async(std::launch::async, std::move(work));
  }

  void await_results() {
    if (processing_.valid()) processing_.get();
  }

  void wind_up() {
    finally([&] { await_results(); },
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
  Monitor& monitor_ = runner_.devices_.monitor();
  int threads_ = runner_.devices_.threads();
  ResultRecorder recorder_{files_, plan_, runner_.devices_, publish_};

  Stopwatch since_snapshot_;
  std::atomic<bool> abandon_ = false;
  std::future<void> processing_;
};

Runner::Runner(const Plan& plan, DeviceSelector& devices, Random& random,
               cluster::Coordinator* coordinator)
    : devices_(devices),
      coordinator_(coordinator),
      planner_(plan, devices, random, coordinator != nullptr ? coordinator->size() : 1),
      gpu_is_running_(devices.gpu_required()) {}

void Runner::run(std::span<Job> jobs, Files files, const std::function<void()>& publish) {
  if (!jobs.empty()) Run(*this, jobs, files, publish).run();
}

}  // namespace limbsmith::ecm
