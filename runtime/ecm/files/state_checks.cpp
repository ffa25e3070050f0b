#include "ecm/files/state_checks.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace limbsmith::ecm {
namespace {

/// libecm rounds B2 up.
constexpr std::uint64_t kLargestStoredB2 = 4 * kLargestB2;

bool is_stage(int stage) { return stage == 1 || stage == 2; }

bool is_modulus(const Integer& n) { return n > 1 && NTL::IsOdd(n); }

bool is_possible_group(const Group& group, std::size_t width) {
  const Job& job = *group.job;
  return group.first < job.curves && group.count > 0 && group.count <= job.curves - group.first &&
         is_modulus(group.n) && NTL::divide(job.n, group.n) &&
         width >= static_cast<std::size_t>(words_for(NTL::NumBits(group.n)));
}

bool is_within(const Position& position, const Bounds& bounds) {
  if (position.b1_done < bounds.b1_done || position.b1_done > bounds.b1) return false;
  return position.b2_done == 0 ||
         (position.b1_done == bounds.b1 && position.b2_done >= bounds.b2_start() &&
          position.b2_done <= bounds.b2.value_or(kLargestStoredB2));
}

}  // namespace

bool has_possible_curves(const Job& job) {
  const Bounds& bounds = job.bounds;
  if (bounds.b1 < 1 || bounds.b1 < bounds.b1_done || bounds.b1 > kLargestB1) return false;
  if (bounds.b2 > kLargestStoredB2) return false;
  if (!job.saved.empty()) return job.curves == job.saved.size() && job.first_curve == job.curve(0);

  const auto& [param, sigma] = job.first_curve;
  if (param < 0 || param > kFastParam) return false;
  if (job.curves < 1 || job.curves > std::numeric_limits<std::uint32_t>::max()) return false;
  const SigmaRange range = sigmas_of(param);
  return sigma >= to_integer(range.lowest) &&
         job.curve(job.curves - 1).sigma <= to_integer(range.highest);
}

bool has_possible_finds(const Job& job) {
  const auto is_possible = [](const Find& find) {
    return !find.curve || (find.factor > 1 && is_stage(find.stage));
  };
  return std::ranges::all_of(job.split.finds, is_possible) && is_modulus(job.split.cofactor) &&
         (job.whole_in_stage == 0 || is_stage(job.whole_in_stage));
}

bool is_possible_batch(const Batch& batch, const Position& position, std::size_t width) {
  std::set<const Job*> jobs;
  for (const Group& group : batch) {
    const Bounds& bounds = group.job->bounds;
    const Bounds& shared = batch.front().job->bounds;
    if (!jobs.insert(group.job).second || !is_possible_group(group, width)) return false;
    if (bounds.b1 != shared.b1 || bounds.b1_done != shared.b1_done) return false;
    if (!group.job->finished && !is_within(position, bounds)) return false;
  }
  return !batch.empty();
}

}  // namespace limbsmith::ecm
