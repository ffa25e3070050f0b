#pragma once

#include <cstdint>
#include <limits>

#include "kernels/ecm/instructions.hpp"

namespace limbsmith::ecm {

/// The tables of a baby-step giant-step stage 2 from the point Q. If [p]Q is at infinity for a
/// prime p = m stride +- j, then the giant [m stride]Q and the baby [j]Q have the same x.
/// One product thus tests two primes, and the further the babies reach, the more find a partner.
struct Stage2Layout {
  /// The cells for single points and values, which come before the tables.
  static constexpr Cell kWorkCells = 14;

  std::uint64_t stride = 0;  ///< a multiple of 30
  std::uint64_t reach = 0;   ///< the bound on j, a multiple of stride / 2
  Cell babies = 0;           ///< those j that are coprime to the stride
  Cell giants = 0;           ///< the most in a block
  double products = 0;       ///< the estimated time for one curve, in products

  /// The cheapest for the primes in (start, b2]. Throws Error if none fits in `most_cells`.
  static Stage2Layout choose(std::uint64_t start, std::uint64_t b2,
                             std::uint64_t most_cells = std::numeric_limits<Cell>::max(),
                             std::uint64_t fewest_blocks = 0);

  /// The babies keep a cell each. Their z takes another until the giants, with two each, need it.
  Cell cells() const {
    return kNamedCells + kWorkCells + babies + (babies > 2 * giants ? babies : 2 * giants);
  }
};

}  // namespace limbsmith::ecm
