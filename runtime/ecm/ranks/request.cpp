#include "ecm/ranks/request.hpp"

#include "cluster/packing.hpp"
#include "ecm/planning/planner.hpp"
#include "ecm/stages/backend_cache.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::ecm {
namespace {

void run_request(Request& request, Planner& planner, BackendCache& cache, cluster::Channel& channel,
                 DeviceSelector& devices) {
  const Plan& plan = request.plan;
  const Batch batch = batch_of(request.jobs);
  BatchRun run =
      cache.start(batch, planner.place(batch, Planner::Assignment::kByAnotherRank), plan, devices);
  if (request.snapshot) run.restore(*std::exchange(request.snapshot, std::nullopt));

  const auto send_snapshot = [&](Response::Kind kind) {
    if (!run.has_begun()) return;
    channel.reply(cluster::pack(Response{kind, 0, run.snapshot(), std::nullopt, run.seconds()}));
  };
  const auto send_products = [&](Response::Kind kind) {
    channel.reply(cluster::pack(Response{kind, 0, std::nullopt, run.products(), run.seconds()}));
  };
  Stopwatch since_checkpoint;
  const auto progress = [&](double curves) {
    // Half of the time is left for the way to the disk.
    if (request.checkpoints && since_checkpoint.seconds() >= plan.checkpoint_seconds / 2) {
      since_checkpoint = {};
      send_snapshot(Response::Kind::kCheckpoint);
    }
    devices.monitor().advance(curves);
  };
  try {
    run.finish_stage1(cache.pieces(), progress);
    send_snapshot(Response::Kind::kSnapshot);
    run.finish(cache.pieces(), progress);
  } catch (const Interrupted&) {
    send_snapshot(Response::Kind::kSnapshot);
    if (run.stage1_done()) send_products(Response::Kind::kCutShort);
    throw;
  }
  send_products(Response::Kind::kEnd);
}

}  // namespace

cluster::Service make_service() {
  // The cache is made late, so that each copy of the service has its own.
  return [cache = std::shared_ptr<BackendCache>()](std::string_view task, cluster::Channel& channel,
                                                   DeviceSelector& devices) mutable {
    if (!cache) cache = std::make_shared<BackendCache>();
    auto request = cluster::unpack<Request>(task);
    Random unused;
    Planner planner(request.plan, devices, unused);
    if (request.kind == Request::Kind::kRun) {
      return run_request(request, planner, *cache, channel, devices);
    }
    Job& job = request.jobs.at(0);
    const bool mixed = request.kind == Request::Kind::kMixedSize;
    planner.adopt(job, mixed);
    channel.reply(
        cluster::pack(Response{Response::Kind::kSize, planner.batch_size(job, job.n, mixed)}));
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
