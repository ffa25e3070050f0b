#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gpu/array.hpp"
#include "gpu/device_selector.hpp"
#include "gpu/field.hpp"
#include "kernels/routines/args.hpp"

namespace limbsmith::bench {

/// Runs one kernel of a "routines" image: x = operation(x, y), over arrays of representations.
class RoutineRunner {
 public:
  /// `routine` is a generated routine's name, without the form's suffix.
  RoutineRunner(Placement where, const std::string& routine, gpu::Form form, const Integer& n);

  const gpu::Field& field() const { return field_; }
  /// How many values fill the card.
  std::size_t capacity() const { return field_.values_in(kernel_.resident_threads()); }

  struct Result {
    std::vector<std::uint32_t> xs;
    double seconds = 0;
  };

  /// Takes packed operands, as many of each, and applies the operation `repeats` times.
  Result run(std::span<const std::uint32_t> xs, std::span<const std::uint32_t> ys,
             std::uint32_t word, int repeats);

 private:
  gpu::Device& device_;
  gpu::Field field_;
  gpu::Launcher<ChainArgs> kernel_;
};

enum class Product { kMultiply, kSquare };

/// Operations a second in dependent chains, on a full card or on CPU threads.
/// Throws WrongResult unless sampled chains end where GMP's modular power says.
double product_rate(Product product, gpu::Form form, const Integer& n, Placement where, int threads,
                    Random& random);

}  // namespace limbsmith::bench
