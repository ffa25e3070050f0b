#include "ecm/ranks/dealer.hpp"

#include <algorithm>
#include <list>

#include "cluster/packing.hpp"
#include "ecm/planning/effort.hpp"
#include "ecm/planning/planner.hpp"
#include "ecm/ranks/checks.hpp"
#include "ecm/ranks/errand.hpp"
#include "support/finally.hpp"

namespace limbsmith::ecm {
namespace {

class Dealer {
 public:
  Dealer(Backlog& backlog, Ledger& ledger, const Plan& plan, cluster::Crew& crew,
         Processors& processors)
      : backlog_(backlog),
        ledger_(ledger),
        plan_(plan),
        crew_(crew),
        monitor_(processors.monitor()),
        threads_(processors.threads()),
        ranks_(crew.size()) {}

  void run() {
    try {
      for (deal_to_free_ranks(); is_busy(); deal_to_free_ranks()) attend();
    } catch (const Error&) {
      wind_down();
      throw;
    }
  }

 private:
  using SizeKey = std::tuple<int, bool, bool, Bounds>;  // width, mixed, back end

  /// A batch from its deal to its harvest.
  struct Consignment {
    int rank = 0;
    Batch batch;
    std::unique_ptr<Audit> audit{};
    std::optional<Snapshot> snapshot{};  // the latest, checked
    std::optional<Yield> yield{};        // once stage 1 is done
    Stopwatch age{};
  };

  struct Rank {
    std::optional<Consignment> running;
    std::optional<SizeKey> asked;
    std::map<SizeKey, std::size_t> sizes;
    bool is_new = true;
  };

  bool is_busy() const {
    return !returned_.empty() ||
           std::ranges::any_of(ranks_, [](const Rank& rank) { return rank.running || rank.asked; });
  }

  /// Replies come before harvests, since a rank may be waiting for its next batch.
  void attend() {
    constexpr double kSecondsBetweenLooksAtAudits = 0.002;
    const auto ripe = std::ranges::find_if(returned_, is_ripe);
    const auto reply = returned_.empty() ? crew_.receive(monitor_)
                       : ripe == returned_.end()
                           ? crew_.receive(monitor_, kSecondsBetweenLooksAtAudits)
                           : crew_.receive(monitor_, 0);
    if (reply) {
      take(*reply);
    } else if (ripe != returned_.end()) {
      absorb(ripe);
    }
    ledger_.checkpoint_if_due();
  }

  static bool is_ripe(const Consignment& returned) {
    return !returned.audit || returned.audit->ready();
  }

  void deal_to_free_ranks() {
    std::size_t free =
        std::ranges::count_if(ranks_, [](const Rank& rank) { return !rank.running; });
    // Without a bound, results could come faster than they are harvested.
    for (int index = 0; index < crew_.size() && returned_.size() <= ranks_.size(); ++index) {
      Rank& rank = ranks_[index];
      if (rank.running || rank.asked) continue;
      const auto size_of = [&](const Job& job, const Integer& n, bool mixed) {
        return batch_size(index, job, n, mixed);
      };
      Lot lot = backlog_.next(size_of, plan_.batch ? 1 : free);
      if (lot.batch.empty()) continue;
      --free;
      Errand errand{.plan = plan_, .snapshot = std::move(lot.snapshot)};
      errand.checkpoints = ledger_.has_state();
      for (const Group& group : lot.batch) errand.jobs.push_back(excerpt(group));
      crew_.order(index, kService, cluster::pack(errand));
      auto audit = deserves_audit(lot.batch, std::exchange(rank.is_new, false))
                       ? std::make_unique<Audit>(lot.batch, desk_, sampler_)
                       : nullptr;
      rank.running = {index, std::move(lot.batch), std::move(audit)};
    }
  }

  /// Only the rank knows its hardware. This is 0 until it has answered.
  std::size_t batch_size(int index, const Job& job, const Integer& n, bool mixed) {
    if (plan_.batch) return *plan_.batch;
    Rank& rank = ranks_[index];
    const SizeKey key{kernel_words(n), mixed, job.on_gpu, job.bounds};
    if (const auto known = rank.sizes.find(key); known != rank.sizes.end()) return known->second;
    const Errand question{mixed ? Errand::Kind::kMixedSize : Errand::Kind::kSize,
                          plan_,
                          {{.n = n, .on_gpu = job.on_gpu, .bounds = job.bounds}}};
    crew_.order(index, kService, cluster::pack(question));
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
    for (const Consignment& returned : returned_) pending += returned.audit ? 1 : 0;
    if (pending >= kMostAtOnce) return false;

    const double seconds = stage1_products(batch.front().job->bounds) *
                           Pace::of_cpu(NTL::NumBits(batch.front().n), 1).product_seconds;
    if (is_ranks_first && seconds < kNegligibleSeconds) return true;
    const double chance =
        std::min(1.0, static_cast<double>(count_curves(batch)) / kCurvesToAnAudit) *
        std::min(1.0, 1.0 * kMostAtOnce / crew_.size());
    return std::bernoulli_distribution(chance)(sampler_);
  }

  void take(const cluster::Reply& reply) {
    Rank& rank = ranks_[reply.rank];
    bool ended = false;
    try {
      crew_.vouch(reply.rank, [&] { ended = read(rank, cluster::unpack<Dispatch>(reply.body)); });
    } catch (const WrongResult&) {
      crew_.cancel(reply.rank);  // the state keeps the last checkpoint that passed
      rank.running.reset();
      throw;
    }
    if (!ended) return;
    returned_.push_back(*std::exchange(rank.running, std::nullopt));
    // A GPU should not wait for a harvest. On a CPU it is short, and may shrink the next modulus.
    const Consignment& last = returned_.back();
    if (!last.batch.front().job->on_gpu && is_ripe(last)) absorb(std::prev(returned_.end()));
  }

  /// Returns whether the rank's batch has ended.
  bool read(Rank& rank, Dispatch dispatch) {
    using Kind = Dispatch::Kind;
    if (dispatch.kind == Kind::kSize && rank.asked && dispatch.size > 0) {
      rank.sizes[*std::exchange(rank.asked, std::nullopt)] = dispatch.size;
      return false;
    }
    if (rank.running && dispatch.snapshot) {
      read_snapshot(*rank.running, std::move(dispatch));
      return false;
    }
    if (!rank.running || !rank.running->yield) throw WrongResult("a reply is out of turn");
    if (dispatch.products) check_shape(*dispatch.products, rank.running->batch);
    Yield& yield = *rank.running->yield;
    yield.products = std::move(dispatch.products);
    yield.seconds = dispatch.seconds;
    if (dispatch.kind == Kind::kEnd) yield.cut_short = false;
    return dispatch.kind == Kind::kEnd;
  }

  void read_snapshot(Consignment& running, Dispatch dispatch) {
    // Rank 0 could not keep up with every curve of many cards' short batches.
    constexpr std::size_t kLeastCurvesChecked = 4096;
    constexpr double kCurvesCheckedASecond = 4096;
    const bool lasting = dispatch.kind == Dispatch::Kind::kCheckpoint;
    const auto affordable = static_cast<std::size_t>(kCurvesCheckedASecond * running.age.seconds());
    Snapshot& snapshot = *dispatch.snapshot;
    check_ladders(running.batch, snapshot, std::max(kLeastCurvesChecked, affordable), threads_,
                  sampler_);

    const Bounds& bounds = running.batch.front().job->bounds;
    if (snapshot.position.b1_done == bounds.b1) {
      running.yield = {snapshot.cells[kLowX], snapshot.cells[kLowZ], std::nullopt, dispatch.seconds,
                       bounds.has_stage2()};
    }
    running.snapshot.reset();
    if (lasting) return ledger_.keep(running.batch, std::move(snapshot));
    if (ledger_.has_state()) running.snapshot = std::move(snapshot);
  }

  void absorb(std::list<Consignment>::iterator at) {
    const Consignment returned = std::move(*at);
    returned_.erase(at);
    if (returned.audit && returned.audit->ready()) {
      ledger_.drop(returned.batch);  // if the audit fails, its checkpoints are wrong too
      crew_.vouch(returned.rank, [&] { returned.audit->compare(*returned.yield); });
    }
    ledger_.absorb(returned.batch, *returned.yield);

    for (Rank& rank : ranks_) {
      if (!rank.running || !all_finished(rank.running->batch)) continue;
      crew_.cancel(rank.running->rank);
      ledger_.drop(rank.running->batch);
      rank.running.reset();
    }
    std::erase_if(returned_, [](const Consignment& other) { return all_finished(other.batch); });
  }

  void wind_down() {
    crew_.recall(monitor_, [&](const cluster::Reply& reply) { take(reply); });
    while (!returned_.empty()) absorb(returned_.begin());
    for (Rank& rank : ranks_) {
      if (!rank.running || !rank.running->snapshot) continue;
      ledger_.keep(rank.running->batch, std::move(*rank.running->snapshot));
    }
    finally([&] { ledger_.checkpoint(); }, [&] { salvage_running_batches(); });
  }

  void salvage_running_batches() {
    for (const Rank& rank : ranks_) {
      if (rank.running && rank.running->yield) {
        ledger_.salvage(rank.running->batch, *rank.running->yield);
      }
    }
  }

  Backlog& backlog_;
  Ledger& ledger_;
  const Plan& plan_;
  cluster::Crew& crew_;
  Monitor& monitor_;
  int threads_;
  Random sampler_{std::random_device{}()};  // no result depends on it, so it takes no seed
  Audit::Desk desk_;
  std::vector<Rank> ranks_;
  std::list<Consignment> returned_;  // and yet to be harvested
};

}  // namespace

void deal(Backlog& backlog, Ledger& ledger, const Plan& plan, cluster::Crew& crew,
          Processors& processors) {
  Dealer(backlog, ledger, plan, crew, processors).run();
}

}  // namespace limbsmith::ecm
