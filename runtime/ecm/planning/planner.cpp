#include "ecm/planning/planner.hpp"

#include <algorithm>
#include <cmath>

#include "ecm/backends/backend.hpp"
#include "gpu/field.hpp"
#include "numbers/factors.hpp"
#include "support/error.hpp"

namespace limbsmith::ecm {
namespace {

constexpr std::uint64_t kLargestBatch = 1 << 22;
constexpr std::uint64_t kMostCurves = 0xFFFFFFFE;
constexpr std::uint64_t kMostBlocks = 1'000'000;
constexpr double kFullCard = WorkEstimate::kUnlimited;

constexpr double kLargeCardsBatch = 33792;

const Plan& validated(const Plan& plan) {
  if (plan.digits && (*plan.digits < 1 || *plan.digits > kMostDigits)) {
    throw Error("the digits of a factor must be from 1 to {}", kMostDigits);
  }
  if (!plan.digits && (plan.bounds.b1 < 1 || plan.bounds.b1 > kLargestB1)) {
    throw Error("B1 must be from 1 to {}, not {}", kLargestB1, plan.bounds.b1);
  }
  if (plan.bounds.b2 > kLargestB2) throw Error("B2 must be at most {}", kLargestB2);
  if (plan.curves == 0U || plan.curves > kMostCurves) {
    throw Error("the number of curves must be from 1 to {}", kMostCurves);
  }
  if (plan.batch == 0U || plan.batch > kLargestBatch) {
    throw Error("a batch must have from 1 to {} curves", kLargestBatch);
  }
  if (plan.limits.fewest_blocks > kMostBlocks) {
    throw Error("stage 2 cannot be asked for more than {} blocks", kMostBlocks);
  }
  const auto [lowest, highest] = sigmas_of(plan.param);
  if (plan.first_sigma && (plan.first_sigma < lowest || plan.first_sigma > highest)) {
    throw Error("for param {}, sigma must be from {} to {}", plan.param, lowest, highest);
  }
  return plan;
}

int lazy_words(const Integer& n) { return gpu::words_needed(n, gpu::Form::kLazy); }

/// For a launch of `curves` whose widest modulus is n.
WorkEstimate work_for(const Integer& n, bool mixed, double curves) {
  auto work = WorkEstimate::on_gpu(mixed ? kManyNumbersKernel : kOneNumberKernel, lazy_words(n));
  work.batch = curves;
  if (!mixed) work.modulus = n;
  return work;
}

std::uint64_t curves_of(const Job& job, std::uint64_t if_new) {
  if (job.curves > 0) return job.curves;  // a state has restored it
  return job.saved.empty() ? if_new : job.saved.size();
}

const Integer& widest_of(std::span<Job* const> jobs) {
  const auto narrower = [](Job* a, Job* b) { return a->split.cofactor < b->split.cofactor; };
  return (*std::ranges::max_element(jobs, narrower))->split.cofactor;
}

}  // namespace

int kernel_words(const Integer& n) {
  return gpu::width_class(kOneNumberKernel.name, lazy_words(n));
}

Planner::Planner(const Plan& plan, DeviceSelector& devices, Random& random, int ranks)
    : plan_(validated(plan)), devices_(devices), random_(random), ranks_(ranks) {}

void Planner::admit(Job& job) {
  job.index = plan_.first_index + jobs_admitted_++;
  job.seed = random_();
  job.bounds = plan_.bounds;
  job.bounds.b1_done = job.saved_b1;
  job.split = job.n > 1 ? split_off_twos(job.n) : Split{{}, job.n};
  job.whole_in_stage = job.n == 2 ? 1 : 0;
  job.finished = job.n <= 2;
}

std::pair<int, std::uint64_t> Planner::batch_key(const Job& job) {
  return {kernel_words(job.split.cofactor), job.saved_b1};
}

void Planner::assign(std::span<Job* const> similar) {
  const Integer& n = widest_of(similar);
  const bool may_mix = has_mixed_kernel(n);
  const bool mixed = similar.size() > 1 && may_mix &&
                     (plan_.digits || launch_size(similar, false) < kLargeCardsBatch);
  const bool on_gpu = choose_back_end(similar, mixed);
  Throughput throughput = on_gpu ? gpu_throughput(work_for(n, mixed, launch_size(similar, mixed)))
                                 : Throughput::of_cpu(NTL::NumBits(n), devices_.threads());
  throughput.own_stage2 |= plan_.own_stage2;
  const Share share = share_at(throughput, similar, mixed || !on_gpu);
  for (Job* job : similar) {
    job->on_gpu = on_gpu;
    job->mixes = may_mix;
    if (job->curves == 0) {
      job->bounds = share.bounds;
      job->curves = curves_of(*job, share.curves);
      job->first_curve = job->saved.empty() ? choose_first_curve(*job) : job->curve(0);
    }
    if (!job->bounds.b2 && throughput.own_stage2) job->bounds.b2 = best_own_b2(job->bounds.b1);
    job->extent = extent_of(*job, similar.size());
    job->seconds_expected = share.seconds / static_cast<double>(similar.size());
  }
}

void Planner::adopt(Job& job, bool mixed) {
  if (job.on_gpu) job.on_gpu = devices_.place(work_for(job.n, mixed, kFullCard)).on_gpu();
}

Planner::Share Planner::share_at(const Throughput& of_a_rank, std::span<Job* const> similar,
                                 bool mixed) const {
  const Throughput throughput = of_a_rank.times(ranks_);
  const std::size_t together = mixed ? similar.size() : 1;
  const auto batch = static_cast<std::uint64_t>(throughput.batch);
  Share share{plan_.bounds, devices_.gpu_required() ? batch : 1};
  if (plan_.batch) share.curves = std::min(*plan_.batch * ranks_, kMostCurves);
  if (plan_.digits) {
    // Larger bounds would only find all of a small number at once, and later.
    constexpr int kSpareDigits = 5;
    const int digits = std::min(*plan_.digits, root_digits(widest_of(similar)) + kSpareDigits);
    const Effort effort = best_effort(digits, throughput, together);
    share = {effort.bounds, effort.curves};
  }
  share.curves = plan_.curves.value_or(share.curves);
  share.bounds.b1_done = similar.front()->saved_b1;
  share.bounds.b1 = std::max(share.bounds.b1, share.bounds.b1_done);
  if (!share.bounds.b2 && throughput.own_stage2) share.bounds.b2 = best_own_b2(share.bounds.b1);

  double curves = 0;
  for (const Job* job : similar) curves += static_cast<double>(curves_of(*job, share.curves));
  const double runs = mixed ? 1 : static_cast<double>(similar.size());
  share.seconds = runs * throughput.seconds(share.bounds, curves / runs);
  return share;
}

bool Planner::choose_back_end(std::span<Job* const> similar, bool mixed) {
  // Scripts cut a GPU's save file into parts, and resume each in a process of its own.
  constexpr std::size_t kFewestResumedOnAGpu = 1 << 14;
  std::size_t resumed = 0;
  for (const Job* job : similar) resumed += job->saved.size();
  if (resumed > 0 && resumed < kFewestResumedOnAGpu && !devices_.gpu_required()) {
    devices_.on_cpu("there are few curves to resume");
    return false;
  }
  const Integer& n = widest_of(similar);
  WorkEstimate work = work_for(n, mixed, launch_size(similar, mixed));
  work.cpu_seconds =
      share_at(Throughput::of_cpu(NTL::NumBits(n), devices_.threads()), similar, true).seconds;
  if (const auto throughput = ideal_throughput(work)) {
    work.gpu_seconds = share_at(*throughput, similar, mixed).seconds;
  }
  return devices_.place(work).on_gpu();
}

double Planner::launch_size(std::span<Job* const> similar, bool mixed) const {
  if (plan_.batch) return static_cast<double>(*plan_.batch);
  const bool fills = plan_.digits || devices_.gpu_required();
  if (fills && !plan_.curves && similar.front()->saved.empty()) return kFullCard;
  double curves = 0;
  for (const Job* job : mixed ? similar : similar.first(1)) {
    curves += static_cast<double>(curves_of(*job, plan_.curves.value_or(1)));
  }
  return curves;
}

std::optional<Throughput> Planner::ideal_throughput(const WorkEstimate& work) const {
  const gpu::Image* image = devices_.ideal_image(work);
  if (image == nullptr) return std::nullopt;
  const int multiprocessors = devices_.expected_card().multiprocessors;
  const std::uint64_t full = multiprocessors * gpu::kBlockThreads / image->field.lanes;
  return Throughput::of_gpu(image->cost, multiprocessors,
                            static_cast<double>(plan_.batch.value_or(full)));
}

Throughput Planner::gpu_throughput(const WorkEstimate& work) {
  const gpu::Image* image = devices_.provider().get(work);
  const std::size_t batch = plan_.batch ? *plan_.batch : curves_that_fill(image);
  return Throughput::of_gpu(image->cost, devices_.device().card().multiprocessors,
                            static_cast<double>(batch));
}

bool Planner::has_mixed_kernel(const Integer& n) const {
  return devices_.serves(kManyNumbersKernel.name, lazy_words(n));
}

Placement Planner::place(const Batch& batch, Assignment assignment) {
  const Job& first = *batch.front().job;
  const Integer& n = std::ranges::max_element(batch, std::less(), &Group::n)->n;
  WorkEstimate work = work_for(n, batch.size() > 1, static_cast<double>(count_curves(batch)));
  // A batch from a state file may have been made for another back end.
  if (!first.on_gpu || !devices_.serves(work.kernel.name, work.words)) return {};
  if (assignment == Assignment::kByAnotherRank) {
    work.gpu_seconds = ideal_throughput(work)->seconds(first.bounds, work.batch);
  }
  return devices_.place(work);
}

bool Planner::can_mix(const Job& job, const Integer& n) {
  return !job.on_gpu || (job.mixes && lazy_words(n) <= gpu::most_words(gpu::runtime_images(),
                                                                       kManyNumbersKernel.name));
}

std::size_t Planner::batch_size(const Job& job, const Integer& n, bool mixed) {
  constexpr double kCpuBatchSeconds = 0.1;
  constexpr double kMostCurvesToAThread = 256;
  if (plan_.batch) return *plan_.batch;
  if (job.on_gpu) {
    const gpu::Image* image = devices_.provider().get(work_for(n, mixed, kFullCard));
    if (image != nullptr) return curves_that_fill(image);
  }
  const double seconds = Throughput::of_cpu(NTL::NumBits(n), 1).seconds(job.bounds, 1);
  const double each = std::clamp(kCpuBatchSeconds / seconds, 1.0, kMostCurvesToAThread);
  // A search that ends at its first find should not run far past it.
  const double wanted = plan_.digits && plan_.stop_at_find ? std::ceil(each / 16) : each;
  return static_cast<std::size_t>(wanted) * devices_.threads();
}

std::size_t Planner::curves_that_fill(const gpu::Image* image) {
  std::size_t& curves = full_batches_[image];
  if (curves == 0)
    curves = make_backend({&devices_.device(), image}, devices_.threads())->batch_size();
  return curves;
}

Stage2Extent Planner::extent_of(const Job& job, std::size_t jobs) {
  const Bounds& bounds = job.bounds;
  if (!bounds.has_stage2() || job.on_gpu || plan_.own_stage2) return {bounds.b2.value_or(0)};
  const Integer& n = job.split.cofactor;
  const auto processes =
      static_cast<int>(std::min<std::uint64_t>(devices_.threads(), jobs * job.curves));
  const auto [known, fresh] = library_extents_.try_emplace({bounds, n.size(), processes});
  if (fresh)
    known->second =
        LibraryStage2(bounds, library_limits(plan_.limits, devices_), processes).extent(n);
  return known->second;
}

CurveName Planner::choose_first_curve(const Job& job) const {
  constexpr std::uint64_t kLowestRandomSigma = 2;
  const SigmaRange range = sigmas_of(plan_.param);
  const std::uint64_t highest = range.highest - (job.curves - 1);
  if (plan_.first_sigma > highest) {
    throw Error("{} curves from sigma {} would pass the largest sigma, {}", job.curves,
                *plan_.first_sigma, range.highest);
  }
  const std::uint64_t lowest = std::max(range.lowest, kLowestRandomSigma);
  const std::uint64_t random_sigma = lowest + job.seed % (highest - lowest + 1);
  return {plan_.param, to_integer(plan_.first_sigma.value_or(random_sigma))};
}

}  // namespace limbsmith::ecm
