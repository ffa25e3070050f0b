#include "ecm/stages/assembler.hpp"

#include <bit>

namespace limbsmith::ecm {
namespace {

constexpr Operand sum(Cell a, Cell b) { return {a, b, 1}; }
constexpr Operand difference(Cell a, Cell b) { return {a, b, -1}; }

}  // namespace

void Assembler::copy(Point to, Point p) {
  // z serves as a unit: modulo a prime where it is none, the point has already found that prime.
  multiply(to.x, {p.x}, {p.z});
  multiply(to.z, {p.z}, {p.z});
}

void Assembler::twice(Point to, Point p) {
  multiply(kU, sum(p.x, p.z), sum(p.x, p.z));
  multiply(kV, difference(p.x, p.z), difference(p.x, p.z));
  multiply(kW, difference(kU, kV), {kConstant});
  multiply(to.x, {kU}, {kV});
  multiply(to.z, difference(kU, kV), sum(kV, kW));
}

void Assembler::add(Point to, Point p, Point q, Point p_minus_q) {
  multiply(kU, difference(p.x, p.z), sum(q.x, q.z));
  multiply(kV, sum(p.x, p.z), difference(q.x, q.z));
  multiply(kW, sum(kU, kV), sum(kU, kV));
  multiply(kU, difference(kU, kV), difference(kU, kV));
  multiply(to.x, {kW}, {p_minus_q.z});
  multiply(to.z, {kU}, {p_minus_q.x});
}

void Assembler::step(Point low, Point high, Point p, bool bit) {
  add(bit ? low : high, low, high, p);
  twice(bit ? high : low, bit ? high : low);
}

void Assembler::ladder(Point low, Point high, Point p, std::uint64_t k) {
  copy(low, p);
  twice(high, p);
  for (auto at = std::bit_width(k) - 1; at-- > 0;) step(low, high, p, (k >> at & 1) != 0);
}

std::vector<Product> general_ladder(const LadderRange& range) {
  Assembler out;
  std::uint64_t at = range.top;
  if (range.afresh) {
    out.copy(kBase, kLow);
    out.twice(kHigh, kLow);
    --at;
  }
  while (at-- > range.bottom) {
    out.step(kLow, kHigh, kBase, (range.scalar[at / 32] >> at % 32 & 1) != 0);
  }
  return out.take();
}

}  // namespace limbsmith::ecm
