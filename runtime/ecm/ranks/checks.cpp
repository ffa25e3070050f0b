#include "ecm/ranks/checks.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "ecm/ranks/request.hpp"

namespace limbsmith::ecm {
namespace {

struct Projective {
  Integer x;
  Integer z;
};

/// Whether one of the points is the difference of the other two, on the curve with this d.
/// Nothing is divided, so that holds modulo every prime of n, whatever the curve has found.
bool are_linked(const Projective& a, const Projective& b, const Projective& c, const Integer& d,
                const Integer& n) {
  const Integer xx = a.x * b.x % n;
  const Integer zz = a.z * b.z % n;
  const Integer xz = a.x * b.z % n;
  const Integer zx = a.z * b.x % n;
  const Integer left = (xz - zx) * c.x % n;
  const Integer right = (xx - zz) * c.z % n;
  const Integer middle = ((xx + zz) * (xz + zx) + (8 * d - 4) * (xx * zz % n)) % n;
  return NTL::divide(left * left + right * right - 2 * middle * (c.x * c.z % n), n) != 0;
}

/// (0 : 0) is linked to anything. A ladder never reaches it from a proper point of a true curve.
bool has_collapsed(const Projective& point, const Projective& base, const Integer& d,
                   const Integer& n) {
  return NTL::divide(point.x, n) && NTL::divide(point.z, n) &&
         NTL::GCD(d * (d - 1) * base.x * base.z, n) == 1;
}

bool are_same(const Projective& a, const Projective& b, const Integer& n) {
  return NTL::divide(a.x * b.z - b.x * a.z, n) && NTL::GCD(a.z, n) == NTL::GCD(b.z, n);
}

/// The curve in one row of a batch, as a group of its own. `rows` are rows_of(batch).
Group curve_at(std::size_t row, const Batch& batch, const std::vector<Rows>& rows) {
  const auto own = std::prev(std::ranges::upper_bound(rows, row, {}, &Rows::first));
  const Group& group = batch[own - rows.begin()];
  return {group.job, group.n, group.first + row - own->first, 1};
}

bool is_sound(const Group& curve, std::size_t row, const Snapshot& snapshot, const Bounds& bounds) {
  const auto point = [&](Cell x, Cell z) {
    return Projective{snapshot.cells[x][row], snapshot.cells[z][row]};
  };
  const CurveStart start = start_of(curve, curve.first);
  const Projective low = point(kLowX, kLowZ);
  if (bounds.b1_done == bounds.b1) return are_same(low, {start.x, start.z}, curve.n);

  const auto [b1_done, bits_done, b2_done] = snapshot.position;
  const bool in_first_piece = bits_done > 0 ? b1_done == bounds.b1_done
                                            : b1_done == end_of_piece(bounds.b1_done, bounds.b1);
  const Projective base = in_first_piece ? Projective{start.x, start.z} : point(kBaseX, kBaseZ);
  const Projective high = point(kHighX, kHighZ);
  return are_linked(low, high, base, start.constant, curve.n) &&
         !has_collapsed(low, base, start.constant, curve.n) &&
         !has_collapsed(high, base, start.constant, curve.n);
}

[[noreturn]] void refuse_residue(const Group& curve) {
  throw WrongResult("the residue of the curve {} modulo {} fails its check",
                    curve.job->curve(curve.first).text(), curve.n);
}

}  // namespace

void check_shape(const Column& column, const Batch& batch) {
  if (column.width == 0 || column.words.size() != column.width * count_curves(batch)) {
    throw WrongResult("its values do not fit the batch");
  }
}

void check_ladders(const Batch& batch, const Snapshot& snapshot, std::size_t most_curves,
                   int threads, Random& random) {
  constexpr std::size_t kCurvesToATask = 256;
  const Bounds& bounds = batch.front().job->bounds;
  const std::uint64_t b1_done = snapshot.position.b1_done;
  if (snapshot.cells.size() != kLastingCells || b1_done < bounds.b1_done || b1_done > bounds.b1) {
    throw WrongResult("its snapshot does not fit the batch");
  }
  for (const Column& column : snapshot.cells) check_shape(column, batch);

  const std::vector<Rows> rows = rows_of(batch);
  const std::size_t curves = count_curves(batch);
  const std::size_t count = std::min(curves, most_curves);
  const std::size_t first = random() % curves;
  parallel_in_portions(threads, count, kCurvesToATask, [&](std::size_t i) {
    const std::size_t row = (first + i) % curves;
    const Group curve = curve_at(row, batch, rows);
    if (!is_sound(curve, row, snapshot, bounds)) refuse_residue(curve);
  });
}

Audit::Audit(const Batch& batch, Workspace& workspace, Random& random)
    : row_(random() % count_curves(batch)), job_(excerpt(curve_at(row_, batch, rows_of(batch)))) {
  job_.bounds = batch.front().job->bounds;
  job_.bounds.b2 = 0;
  expected_ = std::async(std::launch::async, [this, &workspace] { return recompute(workspace); });
}

BatchOutput Audit::recompute(Workspace& workspace) {
  const auto go_on = [&](double /*curves*/) {
    if (abandoned_) throw Interrupted();
  };
  std::unique_lock lock(workspace.mutex, std::defer_lock);
  for (; !lock.try_lock(); go_on(0)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  const Batch batch = batch_of({&job_, 1});
  const auto backend = make_cpu_backend(1);
  const Stage2Limits limits;
  BatchRun run(batch, *backend, false, limits, 1);
  run.finish(workspace.pieces, go_on);
  return run.output();
}

bool Audit::ready() const {
  return expected_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void Audit::compare(const BatchOutput& output) {
  const BatchOutput expected = expected_.get();
  if (are_same({output.x[row_], output.z[row_]}, {expected.x[0], expected.z[0]}, job_.n)) return;
  refuse_residue({&job_, job_.n, 0, 1});
}

}  // namespace limbsmith::ecm
