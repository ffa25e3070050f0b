#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "numbers/integer.hpp"

namespace limbsmith::ecm {

/// A number to multiply points by, as the ladder reads it.
struct Scalar {
  explicit Scalar(const Integer& value);

  std::uint64_t bits;
  std::vector<std::uint32_t> words;
};

/// Stage 1 multiplies by lcm(1, ..., B1), which has 1.44 B1 bits, in pieces that fit in memory.
/// This is the bound that the piece after `done` reaches; `done` is 0 for a new curve.
/// State files rely on these bounds.
std::uint64_t end_of_piece(std::uint64_t done, std::uint64_t b1);

/// Computes pieces, and remembers the last, since most runs have only one.
class ScalarPieces {
 public:
  /// lcm(1, ..., end) / lcm(1, ..., done), until the next call. `pause` is called now and then,
  /// and may throw.
  const Scalar& between(std::uint64_t done, std::uint64_t end, const std::function<void()>& pause);

 private:
  std::uint64_t done_ = 0;
  std::uint64_t end_ = 0;
  Scalar piece_{Integer(1)};
};

}  // namespace limbsmith::ecm
