#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/ecm/instructions.hpp"

namespace limbsmith::ecm {

/// The cells of a point (x : z).
struct Point {
  Cell x;
  Cell z;
};

inline constexpr Point kLow{kLowX, kLowZ};
inline constexpr Point kHigh{kHighX, kHighZ};
inline constexpr Point kBase{kBaseX, kBaseZ};

/// Writes the arithmetic of any Montgomery curve as a list of products. Points are projective, so
/// nothing ever needs an inversion.
class Assembler {
 public:
  std::vector<Product> take() { return std::move(products_); }

  void multiply(Cell to, Operand a, Operand b) { products_.push_back({to, a, b}); }
  void scale(Cell cell, Cell factor) { multiply(cell, {cell}, {factor}); }

  /// `to` must be another point.
  void copy(Point to, Point p);
  void twice(Point to, Point p);
  /// `to` may be p or q, but not p - q.
  void add(Point to, Point p, Point q, Point p_minus_q);

  /// Takes low = [k]p and high = [k + 1]p to k = 2k + bit.
  void step(Point low, Point high, Point p, bool bit);
  /// low = [k]p and high = [k + 1]p, for k >= 1.
  void ladder(Point low, Point high, Point p, std::uint64_t k);

 private:
  std::vector<Product> products_;
};

/// The ladder with a general difference point and curve constant. A fresh range takes the low point
/// as its P, and must begin at the scalar's leading 1.
std::vector<Product> general_ladder(const LadderRange& range);

}  // namespace limbsmith::ecm
