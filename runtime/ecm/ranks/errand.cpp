#include "ecm/ranks/errand.hpp"

#include "cluster/packing.hpp"
#include "ecm/planning/planner.hpp"
#include "ecm/stages/workbench.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::ecm {
namespace {

void run_errand(Errand& errand, Planner& planner, Workbench& bench, cluster::Line& line,
                Processors& processors) {
  const Plan& plan = errand.plan;
  const Batch batch = batch_of(errand.jobs);
  BatchRun run = bench.start(batch, planner.place(batch), plan, processors);
  if (errand.snapshot) run.restore(*std::exchange(errand.snapshot, std::nullopt));

  const auto send_snapshot = [&](Dispatch::Kind kind) {
    if (!run.has_begun()) return;
    line.reply(cluster::pack(Dispatch{kind, 0, run.snapshot(), std::nullopt, run.seconds()}));
  };
  const auto send_products = [&](Dispatch::Kind kind) {
    line.reply(cluster::pack(Dispatch{kind, 0, std::nullopt, run.products(), run.seconds()}));
  };
  Stopwatch since_checkpoint;
  const auto progress = [&](double curves) {
    // Half of the time is left for the way to the disk.
    if (errand.checkpoints && since_checkpoint.seconds() >= plan.checkpoint_seconds / 2) {
      since_checkpoint = {};
      send_snapshot(Dispatch::Kind::kCheckpoint);
    }
    processors.monitor().advance(curves);
  };
  try {
    run.finish_stage1(bench.pieces(), progress);
    send_snapshot(Dispatch::Kind::kSnapshot);
    run.finish(bench.pieces(), progress);
  } catch (const Interrupted&) {
    send_snapshot(Dispatch::Kind::kSnapshot);
    if (run.stage1_done()) send_products(Dispatch::Kind::kCutShort);
    throw;
  }
  send_products(Dispatch::Kind::kEnd);
}

}  // namespace

cluster::Service make_service() {
  // The bench is made late, so that each copy of the service has its own.
  return [bench = std::shared_ptr<Workbench>()](std::string_view order, cluster::Line& line,
                                                Processors& processors) mutable {
    if (!bench) bench = std::make_shared<Workbench>();
    auto errand = cluster::unpack<Errand>(order);
    Random unused;
    Planner planner(errand.plan, processors, unused);
    if (errand.kind == Errand::Kind::kRun) {
      return run_errand(errand, planner, *bench, line, processors);
    }
    Job& job = errand.jobs.at(0);
    const bool mixed = errand.kind == Errand::Kind::kMixedSize;
    planner.adopt(job, mixed);
    line.reply(
        cluster::pack(Dispatch{Dispatch::Kind::kSize, planner.batch_size(job, job.n, mixed)}));
  };
}

Job excerpt(const Group& group) {
  const Job& whole = *group.job;
  Job job{.n = group.n, .on_gpu = whole.on_gpu, .bounds = whole.bounds, .curves = group.count};
  job.first_curve = whole.saved.empty() ? whole.curve(group.first) : whole.first_curve;
  if (whole.saved.empty()) return job;
  const auto saved = std::span(whole.saved).subspan(group.first, group.count);
  job.saved.assign(saved.begin(), saved.end());
  return job;
}

Batch batch_of(std::span<Job> excerpts) {
  Batch batch;
  for (Job& job : excerpts) batch.push_back({&job, job.n, 0, job.curves});
  return batch;
}

}  // namespace limbsmith::ecm
