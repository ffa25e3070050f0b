#include "ecm/stages/batch_run.hpp"

#include <algorithm>
#include <future>

#include "ecm/planning/effort.hpp"
#include "ecm/stages/affine.hpp"
#include "ecm/stages/assembler.hpp"
#include "ecm/stages/stage2_program.hpp"
#include "gpu/launch.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::ecm {
namespace {

constexpr std::uint64_t kStepsOfAFirstSlice = 8;

/// Calls run(first, count) until `total` steps are done. It returns its time, which sizes the next.
void in_slices(gpu::LaunchSizer& sizer, std::uint64_t total, const auto& run) {
  for (std::uint64_t done = 0; done < total;) {
    const std::uint64_t steps = std::min(total - done, sizer.steps());
    const double seconds = run(done, steps);
    if (steps == sizer.steps()) sizer.record(steps, seconds);
    done += steps;
  }
}

/// What is left of n for stage 2 to work on, or 1. The library stops at the first prime that it
/// meets, so those of stage 1 must go.
Integer left_by_stage1(const Integer& n, const Column& z, Rows rows) {
  std::vector<Find> divisors;
  for (const CurveValue& found : common_divisors(z, rows, n, 1)) divisors.push_back({found.value});
  const Split split = split_by(n, divisors);
  const bool worth_a_test =
      !split.finds.empty() && NTL::NumBits(split.cofactor) <= kQuickPrimeTestBits;
  return worth_a_test && is_probable_prime(split.cofactor) ? Integer(1) : split.cofactor;
}

}  // namespace

BatchRun::BatchRun(const Batch& batch, Backend& backend, bool own_stage2,
                   const Stage2Limits& limits, int threads)
    : batch_(batch),
      backend_(backend),
      limits_(limits),
      threads_(threads),
      bounds_(batch.front().job->bounds),
      fast_(bounds_.b1_done == 0 && batch.front().job->first_curve.param == kFastParam),
      rows_(rows_of(batch)),
      position_{bounds_.b1_done} {
  for (const Group& group : batch) {
    const Integer sigma = group.job->curve(group.first).sigma;
    curve_batch_.add(group.n, NTL::trunc_long(sigma, kWordBits), group.count);
  }
  if (own_stage2 && bounds_.has_stage2()) {
    const std::size_t room = std::min(backend.room_bytes(), limits.most_bytes.value_or(SIZE_MAX));
    const std::size_t cells = room / (curve_batch_.size() * backend.cell_bytes(batch.front().n));
    layout_ = Stage2Layout::choose(bounds_.b2_start(), *bounds_.b2, cells, limits.fewest_blocks);
  }
  backend.load(curve_batch_, layout_ ? layout_->cells() : kNamedCells);
  write_curves();
}

void BatchRun::write_curves() {
  // The fast ladder needs only the sigmas, and all that may follow it only the constant.
  if (fast_ && !layout_ && end_of_piece(0, bounds_.b1) == bounds_.b1) return;
  if (fast_) {
    return backend_.write(kConstant,
                          [&](std::size_t curve) { return start_of_curve(curve).constant; });
  }
  std::vector<CurveStart> starts(curve_batch_.size());
  parallel_for(threads_, starts.size(),
               [&](std::size_t curve) { starts[curve] = start_of_curve(curve); });
  backend_.write(kConstant, [&](std::size_t curve) { return starts[curve].constant; });
  backend_.write(kLowX, [&](std::size_t curve) { return starts[curve].x; });
  backend_.write(kLowZ, [&](std::size_t curve) { return starts[curve].z; });
}

void BatchRun::restore(const Snapshot& snapshot) {
  position_ = snapshot.position;
  for (Cell cell = 0; cell < kLastingCells; ++cell) {
    if (cell == kConstant) continue;  // of all cells, it alone cannot bear a unit factor
    backend_.write(cell, [&](std::size_t curve) { return snapshot.cells[cell][curve]; });
  }
}

Snapshot BatchRun::snapshot() {
  Snapshot snapshot{position_, {}};
  for (Cell cell = 0; cell < kLastingCells; ++cell) snapshot.cells.push_back(backend_.read(cell));
  return snapshot;
}

void BatchRun::finish_stage1(ScalarPieces& pieces, const Progress& progress) {
  run_stage1(pieces, weighted(progress, stage1_products(bounds_)));
}

void BatchRun::finish(ScalarPieces& pieces, const Progress& progress) {
  finish_stage1(pieces, progress);
  if (bounds_.has_stage2()) {
    const Progress second = weighted(progress, stage2_products(bounds_, layout_.has_value()));
    layout_ ? run_own_stage2(second) : run_library_stage2(second);
  }
  finished_ = true;
}

BatchRun::Progress BatchRun::weighted(const Progress& progress, double products) const {
  const double all = stage1_products(bounds_) + stage2_products(bounds_, layout_.has_value());
  const double curves = static_cast<double>(curve_batch_.size()) * products / (all + 1);
  return [&progress, curves](double share) { progress(share * curves); };
}

BatchOutput BatchRun::output() {
  return {backend_.read(kLowX), backend_.read(kLowZ), products(), seconds_,
          !finished_ && bounds_.has_stage2()};
}

std::optional<Column> BatchRun::products() {
  return layout_ && position_.b2_done > 0 ? backend_.read(kProduct) : library_finds_;
}

void BatchRun::run_stage1(ScalarPieces& pieces, const Progress& progress) {
  const auto whole = static_cast<double>(bounds_.b1 - bounds_.b1_done);
  gpu::LaunchSizer sizer(kStepsOfAFirstSlice);
  while (!stage1_done()) {
    const std::uint64_t start = position_.b1_done;
    const std::uint64_t end = end_of_piece(start, bounds_.b1);
    const Scalar& scalar = pieces.between(start, end, [&] { progress(0); });
    if (position_.bits_done >= scalar.bits) {
      throw Error("the state file is damaged: its running batch is beyond the end of stage 1");
    }
    const double share_of_a_bit =
        static_cast<double>(end - start) / whole / static_cast<double>(scalar.bits);
    in_slices(sizer, scalar.bits - position_.bits_done, [&](std::uint64_t, std::uint64_t steps) {
      const std::uint64_t top = scalar.bits - position_.bits_done;
      const LadderRange range{scalar.words.data(), top, top - steps, top == scalar.bits};
      const double seconds =
          fast_ && start == 0 ? backend_.run_ladder(range) : run_general_ladder(range);
      seconds_[0] += seconds;
      position_ = top == steps ? Position{end} : Position{start, position_.bits_done + steps};
      progress(share_of_a_bit * static_cast<double>(steps));
      return seconds;
    });
  }
}

double BatchRun::run_general_ladder(LadderRange range) {
  constexpr std::uint64_t kMostStepsInMemory = 1 << 14;
  double seconds = 0;
  for (const std::uint64_t bottom = range.bottom; range.top > bottom; range.afresh = false) {
    range.bottom = range.top - std::min(range.top - bottom, kMostStepsInMemory);
    seconds += backend_.compute(general_ladder(range));
    range.top = range.bottom;
  }
  return seconds;
}

void BatchRun::run_own_stage2(const Progress& progress) {
  const std::uint64_t b2 = *bounds_.b2;
  const Stage2Program program(*layout_);
  gpu::LaunchSizer product_sizer(kStepsOfAFirstSlice);
  gpu::LaunchSizer pair_sizer(kStepsOfAFirstSlice);
  const auto timed = [&](double seconds, double share) {
    seconds_[1] += seconds;
    progress(share);
    return seconds;
  };
  const auto compute = [&](std::span<const Product> products) {
    in_slices(product_sizer, products.size(), [&](std::size_t first, std::size_t count) {
      return timed(backend_.compute(products.subspan(first, count)), 0);
    });
  };
  const auto write_block = [&](std::uint64_t start) {
    return std::async(std::launch::async, [&, start] { return program.block(start, b2); });
  };

  if (position_.b2_done == 0) {
    backend_.compute(std::array{Product{kProduct, {kLowZ}, {kLowZ}}});
    position_.b2_done = bounds_.b2_start();
  }
  std::future<Stage2Block> next = write_block(position_.b2_done);
  compute(program.prologue());
  while (next.valid()) {
    const Stage2Block block = next.get();
    if (block.end < b2) next = write_block(block.end);
    compute(block.products);
    const double share_of_a_pair = static_cast<double>(block.end - position_.b2_done) /
                                   static_cast<double>(b2 - bounds_.b2_start()) /
                                   static_cast<double>(block.pairs.size());
    in_slices(pair_sizer, block.pairs.size(), [&](std::size_t first, std::size_t count) {
      return timed(backend_.accumulate(std::span(block.pairs).subspan(first, count)),
                   share_of_a_pair * static_cast<double>(count));
    });
    position_.b2_done = block.end;
  }
}

void BatchRun::run_library_stage2(const Progress& progress) {
  const Stopwatch stopwatch;
  const Column x = backend_.read(kLowX);
  const Column z = backend_.read(kLowZ);
  std::vector<AffineCurve> curves;
  std::vector<std::size_t> rows;
  for (std::size_t group = 0; group < batch_.size(); ++group) {
    const Rows own = rows_[group];
    const Integer n = left_by_stage1(batch_[group].n, z, own);
    if (n == 1) continue;
    for (const auto& [curve, residue] : to_affine(x, z, own, n, threads_)) {
      rows.push_back(own.first + curve);
      curves.push_back({n, start_of_curve(rows.back()).constant, residue});
    }
  }

  Column& finds = library_finds_.emplace(z);
  for (std::size_t curve = 0; curve < curve_batch_.size(); ++curve) finds.set(curve, Integer(1));
  const auto record = [&](std::size_t curve, const Integer& divisor) {
    finds.set(rows[curve], divisor);
    progress(1 / static_cast<double>(curves.size()));
  };
  const auto processes = static_cast<int>(std::min<std::size_t>(threads_, curve_batch_.size()));
  LibraryStage2(bounds_, limits_, processes).run(curves, record, [&] { progress(0); });
  seconds_[1] = stopwatch.seconds();
}

CurveStart BatchRun::start_of_curve(std::size_t curve) const {
  const std::size_t owner = curve_batch_.owners[curve];
  const Group& group = batch_[owner];
  return start_of(group, group.first + curve - rows_[owner].first);
}

std::vector<Rows> rows_of(const Batch& batch) {
  std::vector<Rows> rows;
  std::size_t first = 0;
  for (const Group& group : batch) {
    rows.push_back({first, group.count});
    first += group.count;
  }
  return rows;
}

CurveStart start_of(const Group& group, std::uint64_t curve) {
  CurveStart start = start_of(group.job->curve(curve), group.n);
  if (group.job->saved.empty()) return start;
  const Residue& point = group.job->saved[curve];
  return {start.constant, point.x * start.z, point.z * start.z};
}

}  // namespace limbsmith::ecm
