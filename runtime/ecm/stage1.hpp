#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ecm/backend.hpp"
#include "ecm/finds.hpp"
#include "gpu/processors.hpp"

namespace limbsmith::ecm {

/// The scalar has 1.44 B1 bits, and is held whole.
inline constexpr std::uint64_t kLargestB1 = 1'000'000'000;
inline constexpr std::uint64_t kLargestSigma = 0xFFFFFFFF;

struct Stage1Plan {
  std::uint64_t b1 = 0;
  /// Random if absent.
  std::optional<std::uint32_t> first_sigma{};
  /// If absent: one batch on a GPU that was asked for, else one curve.
  std::optional<std::uint64_t> curves{};
  /// Curves to a GPU batch; what fills the card if absent.
  std::optional<std::uint64_t> gpu_batch{};
  /// Raise the count to whole batches on a GPU, where those are no slower than a few curves.
  bool fill_gpu = false;
  /// Stop at the first find. Without it, curves go on while the cofactor is composite.
  bool stop_at_find = false;
};

/// What a batch of curves gave.
struct Batch {
  Curves curves;
  bool on_gpu = false;
  double seconds = 0;
  /// Of the cofactor that earlier batches left.
  Split split;
  /// A curve found all of that cofactor at once, and none split it.
  bool found_whole = false;
  /// Modulo the new cofactor; none if a find has made that prime.
  std::vector<CurveValue> residues;
};

/// Hears of a run as it goes, from one thread at a time.
class Stage1Listener {
 public:
  virtual ~Stage1Listener() = default;
  virtual void on_even_part(const Split& /*twos*/) {}
  virtual void on_start(Curves /*all*/) {}
  virtual void on_batch(const Batch& /*batch*/) {}
};

struct Stage1Result {
  Split split;
  bool found_whole = false;  ///< a curve found all of the cofactor at once
};

/// Stage 1 with one plan, for any number of inputs.
class Stage1 {
 public:
  /// Throws Error if the plan is out of range.
  Stage1(const Stage1Plan& plan, Processors& processors, Random& random);

  /// Runs the plan's curves on the cofactor in `result`, and keeps that up to date, so that an
  /// exception loses no find. The host works on one batch while the next one runs.
  void run(Stage1Result& result, Stage1Listener& listener);

 private:
  void run_curves(Stage1Result& result, Stage1Listener& listener);
  std::uint32_t choose_first_sigma(std::uint64_t curves);

  Stage1Plan plan_;
  Processors& processors_;
  Random& random_;
  Scalar scalar_;
};

}  // namespace limbsmith::ecm
