#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "ecm/backends/backend.hpp"
#include "ecm/job.hpp"
#include "ecm/stages/scalar.hpp"
#include "ecm/stages/stage2_layout.hpp"

namespace limbsmith::ecm {

/// How far a batch has come.
struct Position {
  std::uint64_t b1_done = 0;    ///< the end of the last whole piece of stage 1
  std::uint64_t bits_done = 0;  ///< of the next piece
  std::uint64_t b2_done = 0;    ///< 0 until the GPU's stage 2 has begun
};

/// All that a batch needs to go on, on any back end.
struct Snapshot {
  Position position;
  std::vector<Column> cells;  ///< the lasting ones
};

/// What a batch leaves for the host.
struct BatchOutput {
  Column x;
  Column z;
  /// After a stage 2: multiples of the primes that it found.
  std::optional<Column> products;
  std::array<double, 2> seconds{};
  bool cut_short = false;
};

/// Where each group's curves are in the batch's columns.
std::vector<Rows> rows_of(const Batch& batch);

/// Where the ladder of one of the group's job's curves starts.
CurveStart start_of(const Group& group, std::uint64_t curve);

/// Takes one batch through both stages, in slices of about a tenth of a second.
class BatchRun {
 public:
  /// Told of the work done, in curves, whenever a snapshot is possible. It may throw to stop.
  using Progress = std::function<void(double curves)>;

  /// `batch` and `backend` must outlive the run. Without `own_stage2`, libecm does that stage.
  BatchRun(const Batch& batch, Backend& backend, bool own_stage2, const Stage2Limits& limits,
           int threads);

  void restore(const Snapshot& snapshot);
  Snapshot snapshot();

  void finish_stage1(ScalarPieces& pieces, const Progress& progress);
  void finish(ScalarPieces& pieces, const Progress& progress);

  /// Until then, a snapshot holds nothing.
  bool has_begun() const {
    return stage1_done() || position_.b1_done > bounds_.b1_done || position_.bits_done > 0;
  }
  bool stage1_done() const { return position_.b1_done == bounds_.b1; }
  /// Needs stage1_done().
  BatchOutput output();
  /// These two give parts of the output, without reading the points.
  std::optional<Column> products();
  const std::array<double, 2>& seconds() const { return seconds_; }

 private:
  void write_curves();
  /// Takes shares of a stage that has this many products.
  Progress weighted(const Progress& progress, double products) const;
  void run_stage1(ScalarPieces& pieces, const Progress& progress);
  double run_general_ladder(LadderRange range);
  void run_own_stage2(const Progress& progress);
  void run_library_stage2(const Progress& progress);

  CurveStart start_of_curve(std::size_t curve) const;

  const Batch& batch_;
  Backend& backend_;
  Stage2Limits limits_;
  int threads_;
  Bounds bounds_;
  bool fast_;  // the first piece takes the ladder from (2 : 1)
  CurveBatch curve_batch_;
  std::vector<Rows> rows_;              // of each group
  std::optional<Stage2Layout> layout_;  // for our own stage 2

  Position position_;
  std::optional<Column> library_finds_;
  std::array<double, 2> seconds_{};
  bool finished_ = false;
};

}  // namespace limbsmith::ecm
