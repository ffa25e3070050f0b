#include "ecm/stage1.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>

#include "ecm/affine.hpp"
#include "numbers/factors.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace limbsmith::ecm {
namespace {

constexpr std::uint64_t kLargestGpuBatch = 1 << 22;
constexpr std::uint64_t kSmallestRandomSigma = 2;

/// Unwinds a batch whose result nobody needs any more.
struct Abandoned {};

const Stage1Plan& validated(const Stage1Plan& plan) {
  if (plan.b1 < 1 || plan.b1 > kLargestB1) {
    throw Error("B1 must be from 1 to {}, not {}", kLargestB1, plan.b1);
  }
  if (plan.curves == 0U || plan.curves >= kLargestSigma) {
    throw Error("the number of curves must be from 1 to {}", kLargestSigma - 1);
  }
  if (plan.gpu_batch == 0U || plan.gpu_batch > kLargestGpuBatch) {
    throw Error("a GPU batch must have from 1 to {} curves", kLargestGpuBatch);
  }
  if (plan.first_sigma == 0U) throw Error("sigma must be from 1 to {}", kLargestSigma);
  return plan;
}

Split split_off_twos(const Integer& n) {
  Split split{{}, n};
  const bool power_of_two = NTL::weight(n) == 1;  // then the last 2 stays as the cofactor
  const long twos = NTL::NumTwos(n) - (power_of_two ? 1 : 0);
  split.finds.assign(twos, {.factor = Integer(2), .sigma = std::nullopt});
  split.cofactor >>= twos;
  return split;
}

Batch finish(const Points& points, bool on_gpu, const Integer& n, int threads) {
  AffinePoints affine = to_affine(points, n, threads);
  Batch batch{points.curves, on_gpu, points.seconds, {{}, n}, false, std::move(affine.residues)};
  if (affine.divisors.empty()) return batch;
  batch.split = split_by(n, affine.divisors);
  if (batch.split.finds.empty()) {
    batch.found_whole = true;
  } else if (is_probable_prime(batch.split.cofactor)) {
    batch.residues.clear();
  } else {
    batch.residues = to_affine(points, batch.split.cofactor, threads).residues;
  }
  return batch;
}

}  // namespace

Stage1::Stage1(const Stage1Plan& plan, Processors& processors, Random& random)
    : plan_(validated(plan)),
      processors_(processors),
      random_(random),
      scalar_(lcm_up_to(plan.b1)) {}

void Stage1::run(Stage1Result& result, Stage1Listener& listener) {
  if (result.split.cofactor <= 2) {
    result.found_whole = result.split.cofactor == 2;
    return;
  }
  if (!NTL::IsOdd(result.split.cofactor)) {
    result.split = split_off_twos(result.split.cofactor);
    listener.on_even_part(result.split);
    if (plan_.stop_at_find || is_probable_prime(result.split.cofactor)) return;
  }
  run_curves(result, listener);
}

void Stage1::run_curves(Stage1Result& result, Stage1Listener& listener) {
  const int threads = processors_.threads();
  Integer n;
  bool on_gpu = false;
  std::unique_ptr<Backend> backend;
  const auto choose_backend = [&](std::uint64_t curves_left) {
    n = result.split.cofactor;
    const std::uint64_t batch =
        plan_.gpu_batch.value_or(plan_.fill_gpu || !plan_.curves ? kLargestGpuBatch : curves_left);
    const Placement where = processors_.place(demand_of(
        n, scalar_, static_cast<double>(curves_left), static_cast<double>(batch), threads));
    on_gpu = where.device != nullptr;
    backend = make_backend(n, scalar_, where, threads);
  };
  const auto batch_size = [&] {
    return on_gpu && plan_.gpu_batch ? *plan_.gpu_batch : backend->batch_size();
  };

  std::uint64_t total = plan_.curves.value_or(plan_.gpu_batch.value_or(1));
  choose_backend(total);
  if (on_gpu && (plan_.fill_gpu || !plan_.curves)) {
    total = divide_up(total, batch_size()) * batch_size();
  }
  const Curves all{choose_first_sigma(total), total};
  listener.on_start(all);
  processors_.monitor().begin(fmt::format("B1 = {}", plan_.b1), static_cast<double>(total),
                              "curves");

  std::atomic<bool> done = false;
  const auto absorb = [&](const Points& points, bool from_gpu) {
    try {
      const Batch batch = finish(points, from_gpu, result.split.cofactor, threads);
      const auto& finds = batch.split.finds;
      result.split.finds.insert(result.split.finds.end(), finds.begin(), finds.end());
      result.split.cofactor = batch.split.cofactor;
      result.found_whole = finds.empty() && (result.found_whole || batch.found_whole);
      listener.on_batch(batch);
      done = (batch.found_whole || !finds.empty()) &&
             (plan_.stop_at_find || is_probable_prime(batch.split.cofactor));
    } catch (...) {
      done = true;
      throw;
    }
  };
  const auto count = [&](double steps) {
    if (done) throw Abandoned{};
    processors_.monitor().advance(steps / static_cast<double>(scalar_.bits));
  };

  std::future<void> absorbing;
  std::exception_ptr failure;
  for (std::uint64_t next = 0; next < total && !done;) {
    const Curves curves{all.sigma(next), std::min(total - next, batch_size())};
    next += curves.count;
    Points points;
    try {
      points = backend->multiply(curves, count);
    } catch (const Abandoned&) {
      break;
    } catch (...) {
      failure = std::current_exception();
      break;
    }
    if (absorbing.valid()) absorbing.get();
    if (done) break;
    const bool from_gpu = on_gpu;
    if (next < total && result.split.cofactor != n) choose_backend(total - next);
    absorbing = std::async(std::launch::async, absorb, std::move(points), from_gpu);
  }
  if (absorbing.valid()) absorbing.get();
  if (failure) std::rethrow_exception(failure);
}

std::uint32_t Stage1::choose_first_sigma(std::uint64_t curves) {
  const std::uint64_t highest = kLargestSigma + 1 - curves;
  if (!plan_.first_sigma) {
    return std::uniform_int_distribution<std::uint32_t>(kSmallestRandomSigma, highest)(random_);
  }
  if (*plan_.first_sigma > highest) {
    throw Error("{} curves from sigma {} would pass the largest sigma, {}", curves,
                *plan_.first_sigma, kLargestSigma);
  }
  return *plan_.first_sigma;
}

}  // namespace limbsmith::ecm
