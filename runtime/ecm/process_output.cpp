#include "ecm/process_output.hpp"

#include <algorithm>

#include "ecm/files/save_line.hpp"
#include "ecm/refine.hpp"
#include "ecm/stages/affine.hpp"
#include "support/parallel.hpp"

namespace limbsmith::ecm {
namespace {

/// Works on one group of a batch.
class GroupProcessor {
 public:
  GroupProcessor(const Group& group, Rows rows, const BatchOutput& output, int threads)
      : job_(*group.job), first_(group.first), rows_(rows), output_(output), threads_(threads) {}

  /// Returns whether the residues are still of use.
  bool update_job(const Plan& plan, Monitor& monitor, double share_of_the_batch) {
    std::vector<Find> divisors;
    collect(output_.z, 1, divisors);
    if (output_.products) collect(*output_.products, 2, divisors);
    if (!output_.cut_short) job_.done.add(first_, rows_.count);
    CurveResults told{first_, rows_.count, output_.seconds, output_.cut_short,
                      enter_divisors(job_, divisors, plan, monitor)};
    for (double& seconds : told.seconds) seconds *= share_of_the_batch;
    job_.listener->on_results(job_, told);
    if (job_.finished) job_.listener->on_end(job_);
    return told.finds.empty() || job_.split.primality != Primality::kPrime;
  }

  std::string save_lines(const SaveFile& save) const {
    const Integer& n = job_.split.cofactor;
    const SaveLineWriter writer(n, job_.bounds.b1, save.program());
    std::string text;
    for (const auto& [curve, x] : to_affine(output_.x, output_.z, rows_, n, threads_)) {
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
  const BatchOutput& output_;
  int threads_;
};

}  // namespace

void process_output(const Batch& batch, const BatchOutput& output, const Plan& plan, SaveFile* save,
                    const DeviceSelector& devices) {
  const int threads = devices.threads();
  const std::vector<Rows> rows = rows_of(batch);
  const std::size_t curves = count_curves(batch);
  const auto threads_each = static_cast<int>(divide_up(threads, batch.size()));
  std::vector<std::string> lines(batch.size());
  parallel_for(threads, batch.size(), [&](std::size_t i) {
    if (batch[i].job->finished) return;
    GroupProcessor processor(batch[i], rows[i], output, threads_each);
    const double share = static_cast<double>(rows[i].count) / static_cast<double>(curves);
    if (processor.update_job(plan, devices.monitor(), share) && save != nullptr) {
      lines[i] = processor.save_lines(*save);
    }
  });
  if (save != nullptr) save->append(fmt::to_string(fmt::join(lines, "")));
}

}  // namespace limbsmith::ecm
