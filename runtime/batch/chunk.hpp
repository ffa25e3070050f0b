#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "batch/job.hpp"

namespace limbsmith::batch {

/// The operands of one launch as words. Refilling one keeps its memory, which saves more time than
/// the packing takes.
struct Chunk {
  struct Shape {
    std::span<const std::size_t> items;
    std::size_t padded = 0;  ///< with zeros, up to a whole block
    std::size_t words = 0;   ///< of a residue
    std::size_t y_bits = 0;

    std::size_t y_words() const;
  };

  /// Reduces the operands. A shared exponent is packed once, and a shared modulus not at all.
  void pack(const Job& job, const Shape& next, int threads);

  /// Sets the items' results to `xs`.
  void unpack(std::span<mpz_class> results, int threads) const;

  Shape shape;
  std::vector<std::uint32_t> xs, ys, moduli;
};

}  // namespace limbsmith::batch
