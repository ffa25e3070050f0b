#include "ecm/ranks/scheduler.hpp"

#include <algorithm>
#include <list>

#include "cluster/packing.hpp"
#include "ecm/planning/effort.hpp"
#include "ecm/planning/planner.hpp"
#include "ecm/ranks/checks.hpp"
#include "ecm/ranks/request.hpp"
#include "support/finally.hpp"

namespace limbsmith::ecm {
namespace {

class RankScheduler {
 public:
  RankScheduler(Backlog& backlog, ResultRecorder& recorder, const Plan& plan,
                cluster::Coordinator& coordinator, DeviceSelector& devices)
      : backlog_(backlog),
        recorder_(recorder),
        plan_(plan),
        coordinator_(coordinator),
        monitor_(devices.monitor()),
        threads_(devices.threads()),
        ranks_(coordinator.size()) {}

  void run() {
    try {
      for (assign_to_free_ranks(); is_busy(); assign_to_free_ranks()) receive_replies();
    } catch (const Error&) {
      wind_down();
      throw;
    }
  }

 private:
  using SizeKey = std::tuple<int, bool, bool, Bounds>;  // width, mixed, back end

  /// A batch from its start until its results are recorded.
  struct Assignment {
    int rank = 0;
    Batch batch;
    std::unique_ptr<Audit> audit{};
    std::optional<Snapshot> snapshot{};   // the latest, checked
    std::optional<BatchOutput> output{};  // once stage 1 is done
    Stopwatch age{};
  };

  struct Rank {
    std::optional<Assignment> running;
    std::optional<SizeKey> asked;
    std::map<SizeKey, std::size_t> sizes;
    bool is_new = true;
  };

  bool is_busy() const {
    return !returned_.empty() ||
           std::ranges::any_of(ranks_, [](const Rank& rank) { return rank.running || rank.asked; });
  }

  /// Replies are read before results are processed, since a rank may be waiting for its next batch.
  void receive_replies() {
    constexpr double kSecondsBetweenLooksAtAudits = 0.002;
    const auto ready = std::ranges::find_if(returned_, is_ready);
    const auto reply = returned_.empty() ? coordinator_.receive(monitor_)
                       : ready == returned_.end()
                           ? coordinator_.receive(monitor_, kSecondsBetweenLooksAtAudits)
                           : coordinator_.receive(monitor_, 0);
    if (reply) {
      take(*reply);
    } else if (ready != returned_.end()) {
      absorb(ready);
    }
    recorder_.checkpoint_if_due();
  }

  static bool is_ready(const Assignment& returned) {
    return !returned.audit || returned.audit->ready();
  }

  void assign_to_free_ranks() {
    std::size_t free =
        std::ranges::count_if(ranks_, [](const Rank& rank) { return !rank.running; });
    // Without a bound, results could come faster than they are processed.
    for (int index = 0; index < coordinator_.size() && returned_.size() <= ranks_.size(); ++index) {
      Rank& rank = ranks_[index];
      if (rank.running || rank.asked) continue;
      const auto size_of = [&](const Job& job, const Integer& n, bool mixed) {
        return batch_size(index, job, n, mixed);
      };
      PendingBatch pending = backlog_.next(size_of, plan_.batch ? 1 : free);
      if (pending.batch.empty()) continue;
      --free;
      Request request{.plan = plan_, .snapshot = std::move(pending.snapshot)};
      request.checkpoints = recorder_.has_state();
      for (const Group& group : pending.batch) request.jobs.push_back(excerpt(group));
      coordinator_.start_task(index, kService, cluster::pack(request));
      auto audit = deserves_audit(pending.batch, std::exchange(rank.is_new, false))
                       ? std::make_unique<Audit>(pending.batch, workspace_, sampler_)
                       : nullptr;
      rank.running = {index, std::move(pending.batch), std::move(audit)};
    }
  }

  /// Only the rank knows its hardware. This is 0 until it has answered.
  std::size_t batch_size(int index, const Job& job, const Integer& n, bool mixed) {
    if (plan_.batch) return *plan_.batch;
    Rank& rank = ranks_[index];
    const SizeKey key{kernel_words(n), mixed, job.on_gpu, job.bounds};
    if (const auto known = rank.sizes.find(key); known != rank.sizes.end()) return known->second;
    const Request problem{mixed ? Request::Kind::kMixedSize : Request::Kind::kSize,
                          plan_,
                          {{.n = n, .on_gpu = job.on_gpu, .bounds = job.bounds}}};
    coordinator_.start_task(index, kService, cluster::pack(problem));
    rank.asked = key;
    return 0;
  }

  /// Audits add at most about 1% to a CPU's work, and keep at most one core of rank 0 busy.
  bool deserves_audit(const Batch& batch, bool is_ranks_first) {
    constexpr double kCurvesToAnAudit = 64;
    constexpr double kNegligibleSeconds = 0.02;
    constexpr int kMostAtOnce = 4;
    int pending = 0;
    for (const Rank& rank : ranks_) pending += rank.running && rank.running->audit ? 1 : 0;
    for (const Assignment& returned : returned_) pending += returned.audit ? 1 : 0;
    if (pending >= kMostAtOnce) return false;

    const double seconds = stage1_products(batch.front().job->bounds) *
                           Throughput::of_cpu(NTL::NumBits(batch.front().n), 1).product_seconds;
    if (is_ranks_first && seconds < kNegligibleSeconds) return true;
    const double chance =
        std::min(1.0, static_cast<double>(count_curves(batch)) / kCurvesToAnAudit) *
        std::min(1.0, 1.0 * kMostAtOnce / coordinator_.size());
    return std::bernoulli_distribution(chance)(sampler_);
  }

  void take(const cluster::Reply& reply) {
    Rank& rank = ranks_[reply.rank];
    bool ended = false;
    try {
      coordinator_.check_rank(reply.rank,
                              [&] { ended = read(rank, cluster::unpack<Response>(reply.body)); });
    } catch (const WrongResult&) {
      coordinator_.cancel(reply.rank);  // the state keeps the last checkpoint that passed
      rank.running.reset();
      throw;
    }
    if (!ended) return;
    returned_.push_back(*std::exchange(rank.running, std::nullopt));
    // A GPU should not wait for the host. On a CPU it is short, and may shrink the next
    // modulus.
    const Assignment& last = returned_.back();
    if (!last.batch.front().job->on_gpu && is_ready(last)) absorb(std::prev(returned_.end()));
  }

  /// Returns whether the rank's batch has ended.
  bool read(Rank& rank, Response response) {
    using Kind = Response::Kind;
    if (response.kind == Kind::kSize && rank.asked && response.size > 0) {
      rank.sizes[*std::exchange(rank.asked, std::nullopt)] = response.size;
      return false;
    }
    if (rank.running && response.snapshot) {
      read_snapshot(*rank.running, std::move(response));
      return false;
    }
    if (!rank.running || !rank.running->output) throw WrongResult("a reply is out of turn");
    if (response.products) check_shape(*response.products, rank.running->batch);
    BatchOutput& output = *rank.running->output;
    output.products = std::move(response.products);
    output.seconds = response.seconds;
    if (response.kind == Kind::kEnd) output.cut_short = false;
    return response.kind == Kind::kEnd;
  }

  void read_snapshot(Assignment& running, Response response) {
    // Rank 0 could not keep up with every curve of many cards' short batches.
    constexpr std::size_t kLeastCurvesChecked = 4096;
    constexpr double kCurvesCheckedASecond = 4096;
    const bool lasting = response.kind == Response::Kind::kCheckpoint;
    const auto affordable = static_cast<std::size_t>(kCurvesCheckedASecond * running.age.seconds());
    Snapshot& snapshot = *response.snapshot;
    check_ladders(running.batch, snapshot, std::max(kLeastCurvesChecked, affordable), threads_,
                  sampler_);

    const Bounds& bounds = running.batch.front().job->bounds;
    if (snapshot.position.b1_done == bounds.b1) {
      running.output = {snapshot.cells[kLowX], snapshot.cells[kLowZ], std::nullopt,
                        response.seconds, bounds.has_stage2()};
    }
    running.snapshot.reset();
    if (lasting) return recorder_.keep(running.batch, std::move(snapshot));
    if (recorder_.has_state()) running.snapshot = std::move(snapshot);
  }

  void absorb(std::list<Assignment>::iterator at) {
    const Assignment returned = std::move(*at);
    returned_.erase(at);
    if (returned.audit && returned.audit->ready()) {
      recorder_.drop(returned.batch);  // if the audit fails, its checkpoints are wrong too
      coordinator_.check_rank(returned.rank, [&] { returned.audit->compare(*returned.output); });
    }
    recorder_.absorb(returned.batch, *returned.output);

    for (Rank& rank : ranks_) {
      if (!rank.running || !all_finished(rank.running->batch)) continue;
      coordinator_.cancel(rank.running->rank);
      recorder_.drop(rank.running->batch);
      rank.running.reset();
    }
    std::erase_if(returned_, [](const Assignment& other) { return all_finished(other.batch); });
  }

  void wind_down() {
    coordinator_.stop_all(monitor_, [&](const cluster::Reply& reply) { take(reply); });
    while (!returned_.empty()) absorb(returned_.begin());
    for (Rank& rank : ranks_) {
      if (!rank.running || !rank.running->snapshot) continue;
      recorder_.keep(rank.running->batch, std::move(*rank.running->snapshot));
    }
    finally([&] { recorder_.checkpoint(); }, [&] { record_running_batches(); });
  }

  void record_running_batches() {
    for (const Rank& rank : ranks_) {
      if (rank.running && rank.running->output) {
        recorder_.record_partial(rank.running->batch, *rank.running->output);
      }
    }
  }

  Backlog& backlog_;
  ResultRecorder& recorder_;
  const Plan& plan_;
  cluster::Coordinator& coordinator_;
  Monitor& monitor_;
  int threads_;
  Random sampler_{std::random_device{}()};  // no result depends on it, so it takes no seed
  Audit::Workspace workspace_;
  std::vector<Rank> ranks_;
  std::list<Assignment> returned_;  // and yet to be processed
};

}  // namespace

void schedule_on_ranks(Backlog& backlog, ResultRecorder& recorder, const Plan& plan,
                       cluster::Coordinator& coordinator, DeviceSelector& devices) {
  RankScheduler(backlog, recorder, plan, coordinator, devices).run();
}

}  // namespace limbsmith::ecm
