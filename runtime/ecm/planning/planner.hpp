#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "ecm/job.hpp"
#include "ecm/planning/effort.hpp"
#include "gpu/device_selector.hpp"

namespace limbsmith::ecm {

/// Numbers for which this is the same may share a batch.
int kernel_words(const Integer& n);

/// Turns a plan into each job's back end, bounds and curves, and each batch's place and size.
class Planner {
 public:
  /// Throws Error if the plan is out of range. All `ranks` are taken to be like this one.
  Planner(const Plan& plan, DeviceSelector& devices, Random& random, int ranks = 1);

  const Plan& plan() const { return plan_; }

  /// Gives a new job its index, and takes out its twos.
  void admit(Job& job);

  /// Jobs with equal keys can be assigned together.
  static std::pair<int, std::uint64_t> batch_key(const Job& job);

  /// Jobs that a state has restored keep their bounds and curves.
  /// Throws Refused if the GPU is required and no image fits.
  void assign(std::span<Job* const> similar);

  /// For a job that another rank has assigned: it leaves the GPU if this rank has none.
  void adopt(Job& job, bool mixed);

  // These two speak of a batch that begins with `job`, and whose widest modulus is `n`.
  // A mixed one has several numbers.

  static bool can_mix(const Job& job, const Integer& n);
  std::size_t batch_size(const Job& job, const Integer& n, bool mixed);

  /// assign() weighs a whole job against the wait for a better kernel. Where it has not run, each
  /// batch counts towards that.
  enum class Assignment { kHere, kByAnotherRank };
  Placement place(const Batch& batch, Assignment assignment = Assignment::kHere);

 private:
  struct Share {
    Bounds bounds;
    std::uint64_t curves = 0;  // of each job
    double seconds = 0;        // for all
  };

  Share share_at(const Throughput& of_a_rank, std::span<Job* const> similar, bool mixed) const;
  /// Returns whether they run on the GPU.
  bool choose_back_end(std::span<Job* const> similar, bool mixed);
  /// The curves that a launch for them has, or infinity if they fill the card.
  double launch_size(std::span<Job* const> similar, bool mixed) const;
  /// With the best image, and on a large card if the GPU has not started.
  std::optional<Throughput> ideal_throughput(const WorkEstimate& work) const;
  /// For work that has been placed on the GPU.
  Throughput gpu_throughput(const WorkEstimate& work);
  bool has_mixed_kernel(const Integer& n) const;
  std::size_t curves_that_fill(const gpu::Image* image);
  Stage2Extent extent_of(const Job& job, std::size_t jobs);
  CurveName choose_first_curve(const Job& job) const;

  Plan plan_;
  DeviceSelector& devices_;
  Random& random_;
  int ranks_;
  std::uint64_t jobs_admitted_ = 0;
  std::map<const gpu::Image*, std::size_t> full_batches_;
  // By the bounds, the limbs of n, and the processes.
  std::map<std::tuple<Bounds, long, int>, Stage2Extent> library_extents_;
};

}  // namespace limbsmith::ecm
