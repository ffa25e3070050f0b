#include "batch/run.hpp"

#include <map>

#include "batch/gpu_backend.hpp"
#include "numbers/cpu_field.hpp"

namespace limbsmith::batch {
namespace {

using Items = std::vector<std::size_t>;

constexpr int kNoKernel = 0;

struct Group {
  Items items;
  int words = 0;  ///< the most that a modulus has
  double products = 0;
};

const KernelKind& kernel_for(const Job& job) {
  return job.moduli.is_shared() ? kSharedModulusKernel : kOwnModuliKernel;
}

std::map<int, Group> groups_by_width(const Job& job) {
  std::map<int, Group> groups;
  std::map<int, Group*> by_words{{kNoKernel, &groups[kNoKernel]}};
  for (std::size_t item = 0; item < job.size(); ++item) {
    const mpz_class& n = job.moduli[item];
    const bool is_served = mpz_odd_p(n.get_mpz_t()) && n != 1;
    const int words = is_served ? words_for(static_cast<long>(bits_of(n))) : kNoKernel;
    Group*& group = by_words[words];
    if (group == nullptr) {
      group = &groups[gpu::width_class(kernel_for(job).name, words)];
    }
    group->items.push_back(item);
    group->words = std::max(group->words, words);
    group->products += job.products(item);
  }
  return groups;
}

/// Below these limits, a power's conversions and wider table entries cost more than rns gains.
gpu::Chains chains_of(const Job& job, const Group& group) {
  constexpr int kFewestWords = 24;
  constexpr double kFewestProducts = 768;
  const bool is_long = job.operation == Operation::kPower && group.words >= kFewestWords &&
                       group.products >= kFewestProducts * static_cast<double>(group.items.size());
  return is_long ? gpu::Chains::kLong : gpu::Chains::kShort;
}

WorkEstimate estimate_of(const Job& job, const Group& group, int threads) {
  constexpr double kWideMultipliesASecond = 4e12;
  constexpr double kLanesThatFillACard = 3e4;
  constexpr double kWordsCopiedASecond = 5e8;
  const auto count = static_cast<double>(group.items.size());
  const double words = group.words;
  const double product_seconds = 2 * words * words / kWideMultipliesASecond;
  const double idleness = std::max(1.0, kLanesThatFillACard / count);
  WorkEstimate work{
      kernel_for(job), group.words,
      group.products * CpuField::estimate_mul_seconds(long{kWordBits} * group.words) /
          std::min<double>(threads, count),
      group.products * product_seconds * idleness + 3 * count * words / kWordsCopiedASecond};
  work.chains = chains_of(job, group);
  if (job.moduli.is_shared()) work.modulus = from_gmp(job.moduli[0]);
  return work;
}

void run_on_cpu(const Job& job, const Items& items, int threads, std::span<mpz_class> results,
                Monitor& monitor) {
  constexpr double kWordProductsBetweenReports = 1e6;
  const std::size_t portion = items.size() / threads / 64 + 1;
  parallel_for(threads, divide_up(items.size(), portion), [&](std::size_t index) {
    const std::size_t end = std::min(items.size(), (index + 1) * portion);
    std::size_t reported = index * portion;
    double work = 0;
    for (std::size_t at = reported; at < end;) {
      const std::size_t item = items[at++];
      results[item] = job.compute(item);
      const auto limbs = static_cast<double>(mpz_size(job.moduli[item].get_mpz_t()) + 2);
      work += job.products(item) * limbs * limbs;
      if (work < kWordProductsBetweenReports && at < end) continue;
      monitor.advance(static_cast<double>(at - std::exchange(reported, at)));
      work = 0;
    }
  });
}

}  // namespace

Placement Placer::operator()(WorkEstimate estimate) {
  if (estimate.words == kNoKernel) return devices_.on_cpu("the GPU takes only odd moduli above 1");
  if (const double saving = estimate.cpu_seconds - estimate.gpu_seconds; saving > 0) {
    estimate.cpu_seconds += forgone_seconds_;
    forgone_seconds_ += saving;
  }
  return devices_.place(estimate);
}

Outcome run(const Job& job, int threads, const std::function<Placement(const WorkEstimate&)>& place,
            Monitor& monitor) {
  monitor.begin("batch call", static_cast<double>(job.size()), "items");
  Outcome outcome{std::vector<mpz_class>(job.size())};
  for (const auto& [width, group] : groups_by_width(job)) {
    if (group.items.empty()) continue;
    const Placement where = place(estimate_of(job, group, threads));
    if (!where.on_gpu()) {
      run_on_cpu(job, group.items, threads, outcome.results, monitor);
    } else {
      outcome.kernel_seconds +=
          run_on_gpu(job, group.items, where, threads, outcome.results, monitor);
    }
  }
  return outcome;
}

}  // namespace limbsmith::batch
