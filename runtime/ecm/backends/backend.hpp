#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ecm/backends/column.hpp"
#include "gpu/device_selector.hpp"
#include "kernels/ecm/instructions.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::ecm {

/// The kernels whose curves share one modulus, and those where each curve has its own.
extern const KernelKind kOneNumberKernel;
extern const KernelKind kManyNumbersKernel;

/// The curves of a batch, as a back end knows them.
struct CurveBatch {
  std::vector<Integer> moduli;        ///< odd, and above 1
  std::vector<std::uint32_t> owners;  ///< for each curve, the index of its modulus
  std::vector<std::uint32_t> sigmas;  ///< for each curve; only run_ladder() reads them

  /// Adds curves with consecutive sigmas.
  void add(const Integer& n, std::uint32_t first_sigma, std::size_t count);

  std::size_t size() const { return owners.size(); }
  const Integer& modulus(std::size_t curve) const { return moduli[owners[curve]]; }
};

/// Holds the cells of a batch of curves, and runs instructions on them. Each call that runs some
/// returns their time in seconds, and the caller keeps that short.
class Backend {
 public:
  /// Gives a curve's value, from any thread.
  using Values = std::function<Integer(std::size_t curve)>;

  virtual ~Backend() = default;

  /// The number of curves that keeps the hardware busy.
  virtual std::size_t batch_size() const = 0;
  /// The memory of one curve's cell, and how much the cells of a batch may take together.
  virtual std::size_t cell_bytes(const Integer& n) const = 0;
  virtual std::size_t room_bytes() = 0;

  /// Starts a batch with `cells` undefined cells to a curve. `curve_batch` must outlive the batch.
  virtual void load(const CurveBatch& curve_batch, Cell cells) = 0;

  virtual void write(Cell cell, const Values& values) = 0;
  /// One curve's value, reduced.
  virtual Integer value(Cell cell, std::size_t curve) = 0;
  /// Every curve's value, not reduced, and times a unit that is the same for all of its cells.
  virtual Column read(Cell cell) = 0;

  /// The fast ladder: from (2 : 1), on param 3 curves.
  virtual double run_ladder(const LadderRange& range) = 0;
  virtual double compute(std::span<const Product> products) = 0;
  virtual double accumulate(std::span<const Pair> pairs) = 0;
};

std::unique_ptr<Backend> make_cpu_backend(int threads);
std::unique_ptr<Backend> make_gpu_backend(Placement where, int threads);

/// Runs one random curve of each batch on the CPU meanwhile, and throws WrongResult if `backend`
/// disagrees.
std::unique_ptr<Backend> with_spot_checks(std::unique_ptr<Backend> backend);

/// The CPU back end, or the GPU's with spot checks.
std::unique_ptr<Backend> make_backend(Placement where, int threads);

/// Ladder steps a second on that many curves, or on a full batch.
double ladder_rate(Placement where, int threads, const Integer& n, Random& random,
                   std::optional<std::size_t> curves = std::nullopt);

}  // namespace limbsmith::ecm
