#include "ecm/harvest.hpp"

#include <algorithm>

#include "ecm/files/save_line.hpp"
#include "ecm/refine.hpp"
#include "ecm/stages/affine.hpp"
#include "support/parallel.hpp"

namespace limbsmith::ecm {
namespace {

/// Works on one group of a batch.
class Reaper {
 public:
  Reaper(const Group& group, Rows rows, const Yield& yield, int threads)
      : job_(*group.job), first_(group.first), rows_(rows), yield_(yield), threads_(threads) {}

  /// Returns whether the residues are still of use.
  bool update_job(const Plan& plan, Monitor& monitor, double share_of_the_batch) {
    std::vector<Find> divisors;
    collect(yield_.z, 1, divisors);
    if (yield_.products) collect(*yield_.products, 2, divisors);
    if (!yield_.cut_short) job_.done.add(first_, rows_.count);
    Harvest told{first_, rows_.count, yield_.seconds, yield_.cut_short,
                 enter_divisors(job_, divisors, plan, monitor)};
    for (double& seconds : told.seconds) seconds *= share_of_the_batch;
    job_.listener->on_harvest(job_, told);
    if (job_.finished) job_.listener->on_end(job_);
    return told.finds.empty() || job_.split.primality != Primality::kPrime;
  }

  std::string save_lines(const SaveFile& save) const {
    const Integer& n = job_.split.cofactor;
    const SaveLineWriter writer(n, job_.bounds.b1, save.program());
    std::string text;
    for (const auto& [curve, x] : to_affine(yield_.x, yield_.z, rows_, n, threads_)) {
      writer.append(text, job_.curve(first_ + curve), x);
    }
    return text;
  }

 private:
  void collect(const Column& values, int stage, std::vector<Find>& divisors) const {
    for (auto& [curve, divisor] : common_divisors(values, rows_, job_.split.cofactor, threads_)) {
      divisors.push_back({std::move(divisor), stage, first_ + curve, job_.curve(first_ + curve)});
    }
  }

  Job& job_;
  std::uint64_t first_;
  Rows rows_;
  const Yield& yield_;
  int threads_;
};

}  // namespace

void harvest(const Batch& batch, const Yield& yield, const Plan& plan, SaveFile* save,
             const Processors& processors) {
  const int threads = processors.threads();
  const std::vector<Rows> rows = rows_of(batch);
  const std::size_t curves = count_curves(batch);
  const auto threads_each = static_cast<int>(divide_up(threads, batch.size()));
  std::vector<std::string> lines(batch.size());
  parallel_for(threads, batch.size(), [&](std::size_t i) {
    if (batch[i].job->finished) return;
    Reaper reaper(batch[i], rows[i], yield, threads_each);
    const double share = static_cast<double>(rows[i].count) / static_cast<double>(curves);
    if (reaper.update_job(plan, processors.monitor(), share) && save != nullptr) {
      lines[i] = reaper.save_lines(*save);
    }
  });
  if (save != nullptr) save->append(fmt::to_string(fmt::join(lines, "")));
}

}  // namespace limbsmith::ecm
