#pragma once

#include <cstdint>
#include <vector>

#include "ecm/stages/stage2_layout.hpp"
#include "kernels/ecm/instructions.hpp"

namespace limbsmith::ecm {

/// The instructions for one range of primes: first the products, then the pairs.
struct Stage2Block {
  std::uint64_t end = 0;  ///< the range's last number
  std::vector<Product> products;
  std::vector<Pair> pairs;
};

/// Writes the instructions of stage 2, which leave in kProduct a multiple of each prime of n modulo
/// which the low point's order is a prime in the range.
///
/// No curve ever needs an inversion: all points in the tables are scaled to one common z, so that
/// their x can be compared as they are.
class Stage2Program {
 public:
  explicit Stage2Program(const Stage2Layout& layout);

  /// Makes the babies, and covers the primes up to their reach. kProduct is multiplied, not set.
  std::vector<Product> prologue() const;

  /// Covers the primes above `start`, up to `b2` at most. Blocks may run in any order.
  Stage2Block block(std::uint64_t start, std::uint64_t b2) const;

 private:
  /// The pairs for the primes in (start, end], in the order of their giants.
  std::vector<Pair> pair_primes(std::uint64_t start, std::uint64_t end,
                                std::uint64_t first_giant) const;

  Stage2Layout layout_;
  std::vector<Cell> baby_cells_;  // by j; 0 where j has none
};

}  // namespace limbsmith::ecm
