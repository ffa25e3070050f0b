#pragma once

// All that ECM asks of a field, for the GPU's and the CPU's alike. Each curve has a row of cells
// that hold a value each, and all curves of a batch follow the same instructions.

#include "kernels/ecm/ladder.hpp"
#include "kernels/formula.hpp"

namespace limbsmith::ecm {

using Cell = std::uint32_t;

/// The cells with a fixed role. Stage 2 keeps its tables after them.
enum : Cell {
  kLowX,  ///< the ladder's [k]P, which is the result of stage 1
  kLowZ,
  kHighX,  ///< [k + 1]P
  kHighZ,
  kBaseX,  ///< P, unless that is (2 : 1)
  kBaseZ,
  kConstant,           ///< d = (A + 2) / 4
  kProduct,            ///< the result of stage 2
  kLastingCells,       ///< the number of those above, which a snapshot keeps
  kU = kLastingCells,  ///< three temporaries
  kV,
  kW,
  kNamedCells,
};

/// Shifts a scalar's bits from `top` - 1 down to `bottom` into the ladder's k.
struct LadderRange {
  const std::uint32_t* scalar = nullptr;
  std::uint64_t top = 0;
  std::uint64_t bottom = 0;
  bool afresh = false;  ///< starts from k = 0
};

/// left + sign * right.
struct Operand {
  Cell left = 0;
  Cell right = 0;
  std::int32_t sign = 0;

  LIMBSMITH_FORMULA bool reads(Cell cell) const {
    return left == cell || (sign != 0 && right == cell);
  }
};

/// to = a * b.
struct Product {
  Cell to = 0;
  Operand a;
  Operand b;
};

/// Multiplies kProduct by giant - baby.
struct alignas(8) Pair {
  Cell giant = 0;
  Cell baby = 0;
};

/// Runs instructions on one curve. A Row has load(value, cell) and store(cell, value).
template <class Field, class Row>
class CurveMachine {
 public:
  LIMBSMITH_FORMULA CurveMachine(Field& field, const Row& row) : field_(field), row_(row) {}

  /// The fast ladder: from (2 : 1), on the param 3 curve with this sigma.
  LIMBSMITH_FORMULA void run_ladder(const LadderRange& range, std::uint32_t sigma) const {
    using FastLadder = Ladder<Field, WordConstant, BasePointTwo>;
    typename FastLadder::State state = FastLadder::start(field_, {});
    LIMBSMITH_UNROLL_IF(true, 2)
    for (Cell i = 0; i < 2 && !range.afresh; ++i) {
      row_.load(state.low[i], kLowX + i);
      row_.load(state.high[i], kHighX + i);
    }
    FastLadder::run_ladder(field_, {sigma}, {}, state, range.scalar, range.top, range.bottom);
    LIMBSMITH_UNROLL_IF(true, 2)
    for (Cell i = 0; i < 2; ++i) {
      row_.store(kLowX + i, state.low[i]);
      row_.store(kHighX + i, state.high[i]);
    }
  }

  LIMBSMITH_FORMULA void compute(const Product* products, std::size_t count) const {
    Value a = field_.zero();
    Value b = field_.zero();
    Value right = field_.zero();
    LIMBSMITH_UNROLL_IF(false, 1)
    for (std::size_t i = 0; i < count; ++i) {
      const Product product = products[i];
      load_operands(a, b, product, right);
      field_.mul(a, a, b);
      row_.store(product.to, a);
    }
  }

  /// Needs count >= 1. With `Prefetch`, the next operands load during each product, which takes
  /// registers for two more values.
  template <bool Prefetch>
  LIMBSMITH_FORMULA void accumulate(const Pair* pairs, std::size_t count) const {
    Value product = field_.zero();
    Value giant = field_.zero();
    Value baby = field_.zero();
    Value difference = field_.zero();
    row_.load(product, kProduct);
    Cell giant_at_hand = kProduct;
    const auto fetch = [&](Pair pair) {
      if (!Prefetch || pair.giant != giant_at_hand) row_.load(giant, pair.giant);
      giant_at_hand = pair.giant;
      row_.load(baby, pair.baby);
    };
    if (Prefetch) fetch(pairs[0]);
    LIMBSMITH_UNROLL_IF(false, 1)
    for (std::size_t i = 0; i < count; ++i) {
      if (!Prefetch) fetch(pairs[i]);
      field_.sub(difference, giant, baby);
      if (Prefetch) fetch(pairs[i + 1 < count ? i + 1 : i]);
      field_.mul(product, product, difference);
    }
    row_.store(kProduct, product);
  }

  /// As compute(), for a field that multiplies in pairs. A product shares its turn with the next,
  /// unless that one needs its result.
  LIMBSMITH_FORMULA void compute_in_pairs(const Product* products, std::size_t count) const {
    Value as[2] = {field_.zero(), field_.zero()};
    Value bs[2] = {field_.zero(), field_.zero()};
    Value right = field_.zero();
    LIMBSMITH_UNROLL_IF(false, 1)
    for (std::size_t i = 0; i < count; ++i) {
      const Product first = products[i];
      const Product next = products[i + 1 < count ? i + 1 : i];
      const bool is_pair = i + 1 < count && !next.a.reads(first.to) && !next.b.reads(first.to);
      load_operands(as[0], bs[0], first, right);
      if (is_pair) load_operands(as[1], bs[1], next, right);
      field_.mul_both(as, bs);
      row_.store(first.to, as[0]);
      if (is_pair) row_.store(products[++i].to, as[1]);
    }
  }

  /// As accumulate(), for such a field, with a running product for every other factor. The baby
  /// steps always load during the products. `Prefetch` takes registers for a giant step too.
  template <bool Prefetch>
  LIMBSMITH_FORMULA void accumulate_in_pairs(const Pair* pairs, std::size_t count) const {
    const auto pair_at = [&](std::size_t i) { return pairs[i < count ? i : count - 1]; };
    Value products[2] = {field_.zero(), field_.one()};
    Value babies[2] = {field_.zero(), field_.zero()};
    Value differences[2] = {field_.zero(), field_.zero()};
    Value giant = field_.zero();
    Cell giant_at_hand = kProduct;
    Pair coming[2] = {pair_at(0), pair_at(1)};
    row_.load(products[0], kProduct);
    row_.load(babies[0], coming[0].baby);
    row_.load(babies[1], coming[1].baby);
    LIMBSMITH_UNROLL_IF(false, 1)
    for (std::size_t i = 0; i < count; i += 2) {
      const Pair later[2] = {pair_at(i + 2), pair_at(i + 3)};
      LIMBSMITH_UNROLL_IF(true, 2)
      for (int j = 0; j < 2; ++j) {
        if (!Prefetch || coming[j].giant != giant_at_hand) row_.load(giant, coming[j].giant);
        giant_at_hand = coming[j].giant;
        field_.sub(differences[j], giant, babies[j]);
        coming[j] = later[j];
        row_.load(babies[j], coming[j].baby);
      }
      if (i + 1 == count) differences[1] = field_.one();
      field_.mul_both(products, differences);
    }
    field_.mul(products[0], products[0], products[1]);
    row_.store(kProduct, products[0]);
  }

 private:
  using Value = typename Field::Value;

  LIMBSMITH_FORMULA void load_operands(Value& a, Value& b, const Product& product,
                                       Value& scratch) const {
    row_.load(a, product.a.left);
    row_.load(b, product.b.left);
    combine(a, product.a, scratch);
    combine(b, product.b, scratch);
  }

  /// Takes `value` from the operand's left cell to the operand.
  LIMBSMITH_FORMULA void combine(Value& value, const Operand& operand, Value& scratch) const {
    if (operand.sign == 0) return;
    row_.load(scratch, operand.right);
    if (operand.sign > 0) {
      field_.add(value, value, scratch);
    } else {
      field_.sub(value, value, scratch);
    }
  }

  Field& field_;
  Row row_;
};

}  // namespace limbsmith::ecm
