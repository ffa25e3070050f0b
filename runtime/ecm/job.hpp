#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ecm/bounds.hpp"
#include "ecm/curve_set.hpp"
#include "ecm/curves.hpp"
#include "ecm/finds.hpp"
#include "ecm/library_stage2.hpp"
#include "support/error.hpp"

namespace limbsmith::ecm {

inline constexpr int kMostDigits = 100;

/// What to do with every number of a run.
struct Plan {
  /// An absent B2 is libecm's default on the CPU, and what finds factors soonest on a GPU.
  Bounds bounds{};
  /// Chooses the bounds, and the count unless that is given, for a factor of this many digits.
  std::optional<int> digits{};
  int param = kFastParam;
  /// Random if absent.
  std::optional<std::uint64_t> first_sigma{};
  /// If absent: one batch for each rank if its size is given or a GPU was asked for, else one
  /// curve.
  std::optional<std::uint64_t> curves{};
  /// Curves to a batch; what fills the hardware if absent.
  std::optional<std::uint64_t> batch{};
  /// Stop after the first batch with a find. Otherwise curves go on while the cofactor is
  /// composite.
  bool stop_at_find = false;
  /// Also take out small primes and roots, run no curves on a prime, and split composite finds.
  bool refine = false;
  Stage2Limits limits{};

  /// Of the first job. A state knows a job by its index.
  std::uint64_t first_index = 0;
  double checkpoint_seconds = 60;
  /// Run the GPU's stage 2 on the CPU too, in place of libecm's. It is slower, but needs no
  /// process.
  bool own_stage2 = false;
};

/// What some adjacent curves of one job gave.
struct CurveResults {
  std::uint64_t first = 0;
  std::size_t count = 0;
  std::array<double, 2> seconds{};  ///< their share of the batch's time in each stage
  bool cut_short = false;           ///< stage 2 was interrupted
  std::vector<Find> finds;
};

struct Job;

/// Hears of one job, from one thread at a time. Those of different jobs are called at once.
class JobListener {
 public:
  virtual ~JobListener() = default;
  /// The job has its curves, and may have finds: those that need no curve, and an earlier run's.
  virtual void on_start(const Job& /*job*/) {}
  virtual void on_results(const Job& /*job*/, const CurveResults& /*results*/) {}
  /// It is finished or, if the run was stopped, as far as it will get.
  virtual void on_end(const Job& /*job*/) {}
  /// It cannot run as asked. No other call follows, and the other jobs go on unless this throws.
  virtual void on_refusal(std::string_view cause) { throw Refused("{}", cause); }
};

/// The curves on one number. The caller gives the first group of members, and a Runner the rest.
struct Job {
  Integer n;
  std::vector<Residue> saved{};  ///< curves to resume, in place of new ones
  std::uint64_t saved_b1 = 0;    ///< how far their stage 1 has come
  JobListener* listener = nullptr;

  std::uint64_t index = 0;          ///< among all jobs of the run
  std::uint64_t seed = 0;           ///< a random number, drawn even if a state makes it needless
  std::int64_t input_checksum = 0;  ///< of the first group, if there is a state
  bool on_gpu = false;
  bool mixes = true;  ///< whether the GPU has a kernel in which it can share a batch
  Bounds bounds{};
  Stage2Extent extent{};
  CurveName first_curve{};
  std::uint64_t curves = 0;
  double seconds_expected = 0;  ///< for all of its curves

  CurveSet done{};  ///< ranks end their batches in any order
  Split split{};
  /// The stage in which a curve found all of the cofactor at once, or 0.
  int whole_in_stage = 0;
  bool finished = false;
  bool refused = false;  ///< and so finished, but only for this run

  CurveName curve(std::uint64_t at) const {
    if (!saved.empty()) return saved[at].curve;
    return {first_curve.param, first_curve.sigma + static_cast<long>(at)};
  }
};

/// Adjacent curves of one job.
struct Group {
  Job* job = nullptr;
  Integer n;  ///< the job's cofactor when the batch began
  std::uint64_t first = 0;
  std::size_t count = 0;
};

/// Curves that run together. Their jobs differ, and have the same bounds.
using Batch = std::vector<Group>;

inline std::size_t count_curves(const Batch& batch) {
  std::size_t curves = 0;
  for (const Group& group : batch) curves += group.count;
  return curves;
}

inline bool all_finished(const Batch& batch) {
  return std::ranges::all_of(batch, [](const Group& group) { return group.job->finished; });
}

}  // namespace limbsmith::ecm
