#include "ecm/runner.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>

#include "ecm/backlog.hpp"
#include "ecm/ranks/dealer.hpp"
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
class Runner::Shift {
 public:
  Shift(Runner& runner, std::span<Job> jobs, Files files, const std::function<void()>& publish)
      : runner_(runner), jobs_(jobs), files_(files), publish_(publish) {}

  void run() {
    prepare_jobs();
    std::vector<Lot> earlier = ledger_.interrupted_batches(jobs_);
    if (earlier.size() == 1) monitor_.note("going on with the batch of the last checkpoint");
    if (earlier.size() > 1) {
      monitor_.note(fmt::format("going on with {} batches of the last checkpoint", earlier.size()));
    }
    announce_jobs();
    finally([&] { run_batches(Backlog(jobs_, std::move(earlier))); }, [&] { wind_up(); });
    ledger_.close();
  }

 private:
  void prepare_jobs() {
    std::map<std::pair<int, std::uint64_t>, std::vector<Job*>> families;
    for (Job& job : jobs_) runner_.planner_.admit(job);
    if (files_.state != nullptr) files_.state->restore(jobs_, threads_);
    parallel_for(threads_, jobs_.size(),
                 [&](std::size_t i) { examine(jobs_[i], plan_, monitor_); });
    for (Job& job : jobs_) {
      if (!job.finished) families[Planner::kinship(job)].push_back(&job);
    }
    for (const auto& [kinship, kin] : families) {
      try {
        runner_.planner_.assign(kin);
        // With a named state, every run must get the same jobs at a time.
        const bool named = files_.state != nullptr && !files_.state->store().automatic();
        if (kin.front()->on_gpu && !named) runner_.gpu_is_running_ = true;
      } catch (const Refused& refusal) {
        for (Job* job : kin) {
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
    ledger_.open(jobs_);
    if (runner_.crew_ != nullptr) {
      return deal(backlog, ledger_, plan_, *runner_.crew_, runner_.processors_);
    }
    const auto size_of = [&](const Job& job, const Integer& n, bool mixed) {
      return runner_.planner_.batch_size(job, n, mixed);
    };
    for (Lot lot = backlog.next(size_of); !lot.batch.empty();) {
      std::optional<Yield> yield = run_batch(lot.batch, std::move(lot.snapshot));
      await_harvest();
      abandon_ = false;
      const bool overlap = yield && lot.batch.front().job->on_gpu;
      if (yield && !overlap) ledger_.absorb(lot.batch, *yield);
      Lot next = backlog.next(size_of);
      if (overlap) start_harvest(std::move(lot.batch), std::move(*yield), next.batch);
      lot = std::move(next);
    }
  }

  /// Gives nothing if the batch before has meanwhile finished all of its jobs.
  std::optional<Yield> run_batch(const Batch& batch, std::optional<Snapshot> earlier) {
    BatchRun run =
        runner_.bench_.start(batch, runner_.planner_.place(batch), plan_, runner_.processors_);
    if (earlier) run.restore(*std::exchange(earlier, std::nullopt));
    const auto keep = [&] {
      await_harvest();
      if (!ledger_.is_saving()) return;
      ledger_.keep(batch, run.snapshot());
      ledger_.checkpoint();
    };
    const auto salvage = [&] {
      await_harvest();
      finally(keep, [&] {
        if (run.stage1_done()) ledger_.salvage(batch, run.yield());
      });
    };
    try {
      run.finish(runner_.bench_.pieces(), [&](double curves) {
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
      salvage();
      throw;
    } catch (const WrongResult&) {
      await_harvest();
      ledger_.drop(batch);  // the fault may be older than its snapshot
      ledger_.checkpoint();
      throw;
    } catch (const Error&) {
      if (run.stage1_done()) salvage();  // stage 2 may just have run out of memory
      throw;
    }
    return run.yield();
  }

  /// The ledger is not asked while a harvest uses it.
  bool wants_snapshot() const {
    const bool in_use = harvesting_.valid() &&
                        harvesting_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
    return !in_use && ledger_.wants_snapshot(since_snapshot_.seconds());
  }

  void start_harvest(Batch batch, Yield yield, const Batch& next) {
    auto work = [this, batch = std::move(batch), yield = std::move(yield), next] {
      try {
        ledger_.absorb(batch, yield);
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
  Ledger ledger_{files_, plan_, runner_.processors_, publish_};

  Stopwatch since_snapshot_;
  std::atomic<bool> abandon_ = false;
  std::future<void> harvesting_;
};

Runner::Runner(const Plan& plan, Processors& processors, Random& random, cluster::Crew* crew)
    : processors_(processors),
      crew_(crew),
      planner_(plan, processors, random, crew != nullptr ? crew->size() : 1),
      gpu_is_running_(processors.gpu_required()) {}

void Runner::run(std::span<Job> jobs, Files files, const std::function<void()>& publish) {
  if (!jobs.empty()) Shift(*this, jobs, files, publish).run();
}

}  // namespace limbsmith::ecm
