#include "ecm/planning/planner.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "ecm/backends/backend.hpp"
#include "gpu/field.hpp"
#include "numbers/factors.hpp"
#include "support/error.hpp"

namespace limbsmith::ecm {
namespace {

constexpr std::uint64_t kLargestBatch = 1 << 22;
constexpr std::uint64_t kMostCurves = 0xFFFFFFFE;
constexpr std::uint64_t kMostBlocks = 1'000'000;
constexpr double kFullCard = std::numeric_limits<double>::infinity();

/// What estimates assume until the GPU has started.
const gpu::Card kLargeCard{.name = "", .multiprocessors = 132, .architecture = 90};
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

std::string_view image_name(bool mixed) { return mixed ? kManyNumbersImage : kOneNumberImage; }

bool has_mixed_kernel(const Integer& n) { return gpu::has_image(kManyNumbersImage, lazy_words(n)); }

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
  static const std::set<int> widths = [] {
    std::set<int> all;
    for (const gpu::Image& image : gpu::embedded_images()) all.insert(image.cost.width);
    return all;
  }();
  const auto fitting = widths.lower_bound(lazy_words(n));
  return fitting != widths.end() ? *fitting : lazy_words(n);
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
  const bool mixed = similar.size() > 1 && has_mixed_kernel(n) &&
                     (plan_.digits || launch_size(similar, false) < kLargeCardsBatch);
  const bool on_gpu = choose_back_end(similar, mixed);
  Throughput throughput = on_gpu ? gpu_throughput(n, mixed, launch_size(similar, mixed))
                                 : Throughput::of_cpu(NTL::NumBits(n), devices_.threads());
  throughput.own_stage2 |= plan_.own_stage2;
  const Share share = share_at(throughput, similar, mixed || !on_gpu);
  for (Job* job : similar) {
    job->on_gpu = on_gpu;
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
  if (!job.on_gpu) return;
  device_ = devices_.place(WorkEstimate::unbounded(image_name(mixed), lazy_words(job.n))).device;
  job.on_gpu = device_ != nullptr;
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
  const double size = launch_size(similar, mixed);
  const Throughput cpu = Throughput::of_cpu(NTL::NumBits(n), devices_.threads());
  WorkEstimate estimate{image_name(mixed), lazy_words(n), share_at(cpu, similar, true).seconds, 0,
                        size};
  if (image_for(n, mixed, size) != nullptr) {
    estimate.gpu_seconds = share_at(gpu_throughput(n, mixed, size), similar, mixed).seconds;
  }
  const Placement where = devices_.place(estimate);
  if (where.device != nullptr) device_ = where.device;
  return where.device != nullptr;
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

Throughput Planner::gpu_throughput(const Integer& n, bool mixed, double launch_size) {
  const gpu::Image* image = image_for(n, mixed, launch_size);
  if (device_ == nullptr) {
    return Throughput::of_gpu(image->cost, kLargeCard.multiprocessors, kLargeCardsBatch);
  }
  const std::size_t batch = plan_.batch ? *plan_.batch : curves_that_fill(image);
  return Throughput::of_gpu(image->cost, device_->card().multiprocessors,
                            static_cast<double>(batch));
}

const gpu::Image* Planner::image_for(const Integer& n, bool mixed, double launch_size) const {
  const gpu::Card& card = device_ != nullptr ? device_->card() : kLargeCard;
  return gpu::fastest_image(gpu::usable_images(image_name(mixed), lazy_words(n), card.architecture),
                            launch_size / card.multiprocessors);
}

bool Planner::can_mix(const Job& job, const Integer& n) {
  return !job.on_gpu || has_mixed_kernel(n);
}

Placement Planner::place(const Batch& batch) {
  const Integer& n = std::ranges::max_element(batch, std::less(), &Group::n)->n;
  WorkEstimate estimate = WorkEstimate::unbounded(image_name(batch.size() > 1), lazy_words(n));
  // A batch from a state file may have been made for another back end.
  if (!batch.front().job->on_gpu || !gpu::has_image(estimate.image, estimate.words)) return {};
  estimate.batch = static_cast<double>(count_curves(batch));
  return devices_.place(estimate);
}

std::size_t Planner::batch_size(const Job& job, const Integer& n, bool mixed) {
  constexpr double kCpuBatchSeconds = 0.1;
  constexpr double kMostCurvesToAThread = 256;
  if (plan_.batch) return *plan_.batch;
  if (job.on_gpu) return curves_that_fill(image_for(n, mixed, kFullCard));
  const double seconds = Throughput::of_cpu(NTL::NumBits(n), 1).seconds(job.bounds, 1);
  const double each = std::clamp(kCpuBatchSeconds / seconds, 1.0, kMostCurvesToAThread);
  // A search that ends at its first find should not run far past it.
  const double wanted = plan_.digits && plan_.stop_at_find ? std::ceil(each / 16) : each;
  return static_cast<std::size_t>(wanted) * devices_.threads();
}

std::size_t Planner::curves_that_fill(const gpu::Image* image) {
  std::size_t& curves = full_batches_[image];
  if (curves == 0) curves = make_backend({device_, image}, devices_.threads())->batch_size();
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
