#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "gpu/processors.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::ecm {

/// Param 3 curves with consecutive sigmas.
struct Curves {
  std::uint32_t first_sigma = 0;
  std::size_t count = 0;

  std::uint32_t sigma(std::size_t index) const {
    return first_sigma + static_cast<std::uint32_t>(index);
  }
};

/// The number that stage 1 multiplies by, as the ladder reads it.
struct Scalar {
  explicit Scalar(const Integer& value);

  std::uint64_t bits;
  std::vector<std::uint32_t> words;
};

/// One point (x : z) on each curve. The coordinates need not be reduced.
struct Points {
  Curves curves;
  std::size_t words = 0;  ///< in a coordinate
  std::vector<std::uint32_t> coordinates;
  double seconds = 0;  ///< spent on the ladder itself

  Integer x(std::size_t curve) const { return coordinate(2 * curve); }
  Integer z(std::size_t curve) const { return coordinate(2 * curve + 1); }
  Integer coordinate(std::size_t index) const {
    return from_words(std::span(coordinates).subspan(index * words, words));
  }
};

/// Told of finished ladder steps, from any thread. It throws to abandon the batch.
using StepCounter = std::function<void(double steps)>;

/// Multiplies the base point of many curves, modulo one odd number, by one scalar.
/// The scalar must outlive the back end.
class Backend {
 public:
  virtual ~Backend() = default;

  /// The number of curves that keeps the hardware busy.
  virtual std::size_t batch_size() const = 0;
  virtual Points multiply(Curves curves, const StepCounter& count) = 0;
};

std::unique_ptr<Backend> make_cpu_backend(const Integer& n, const Scalar& scalar, int threads);
std::unique_ptr<Backend> make_gpu_backend(const Integer& n, const Scalar& scalar, Placement where);

/// Recomputes one random curve of each batch on the CPU meanwhile, and throws WrongResult if
/// `backend` disagrees.
std::unique_ptr<Backend> with_spot_checks(std::unique_ptr<Backend> backend, const Integer& n,
                                          const Scalar& scalar);

/// Roughly how long a CPU thread takes for one ladder step.
double estimate_step_seconds(const Integer& n);

/// What `curves` curves ask of either back end, if a GPU would run `batch` at a time.
Demand demand_of(const Integer& n, const Scalar& scalar, double curves, double batch, int threads);

/// The CPU back end, or the GPU's with spot checks.
std::unique_ptr<Backend> make_backend(const Integer& n, const Scalar& scalar, Placement where,
                                      int threads);

}  // namespace limbsmith::ecm
