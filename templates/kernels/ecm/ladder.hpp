#pragma once

// The Montgomery ladder on B y^2 = x^3 + A x^2 + x, for the GPU's fields and the CPU's alike.

#include "kernels/formula.hpp"

namespace limbsmith::ecm {

/// The curve constant d = (A + 2) / 4 = sigma / 2^32 of GMP-ECM's param 3.
struct WordConstant {
  std::uint32_t sigma;

  template <class Field, class Value>
  LIMBSMITH_FORMULA void multiply(Field& field, Value& r, const Value& a) const {
    field.mul_word(r, a, sigma);
  }
};

/// The base point (2 : 1), which is the difference of the ladder's two points.
struct BasePointTwo {
  template <class Field, class Value>
  LIMBSMITH_FORMULA void write(Field& field, Value& x, Value& z) const {
    field.set_word(x, 2);  // the point is projective, so the factor 1/R does no harm
    field.set_word(z, 1);
  }

  /// (x : z) becomes (x * base z : z * base x).
  template <class Field, class Value>
  LIMBSMITH_FORMULA void cross_multiply(Field& field, Value& /*x*/, Value& z) const {
    field.add(z, z, z);
  }
};

/// Holds [k]P and [k + 1]P, and takes k through a scalar's bits from the top.
template <class Field, class Constant, class BasePoint>
class Ladder {
 public:
  using Value = typename Field::Value;

  /// The two points' x and z. During a step they serve as its operands.
  struct State {
    Value low[2];
    Value high[2];
  };

  /// k = 0.
  LIMBSMITH_FORMULA static State start(Field& field, const BasePoint& base) {
    State state{{field.zero(), field.zero()}, {field.zero(), field.zero()}};
    field.set_word(state.low[0], 1);
    base.write(field, state.high[0], state.high[1]);
    return state;
  }

  /// Shifts the scalar's bits from `top` - 1 down to `bottom` into k.
  LIMBSMITH_FORMULA static void run_ladder(Field& field, const Constant& constant,
                                           const BasePoint& base, State& state,
                                           const std::uint32_t* scalar, std::uint64_t top,
                                           std::uint64_t bottom) {
    Value factors[2] = {field.zero(), field.zero()};
    bool swapped = false;
    for (std::uint64_t at = top; at-- > bottom;) {
      const bool bit = (scalar[at / 32] >> at % 32 & 1) != 0;
      if (bit != swapped) swap_points(field, state);
      swapped = bit;
      step(field, constant, state.low, factors, state.high);
      base.cross_multiply(field, state.high[0], state.high[1]);
    }
    if (swapped) swap_points(field, state);
  }

 private:
  using Pair = Value[2];

  /// Takes P in `products` and Q in `squares`; leaves 2P and, but for the base point, P + Q.
  /// Each half is two products and two squares, so a wide field can run all eight through one
  /// copy of each routine, and the loop stays in the instruction cache.
  LIMBSMITH_FORMULA static void step(Field& field, const Constant& constant, Pair& products,
                                     Pair& factors, Pair& squares) {
    LIMBSMITH_UNROLL_IF(Field::kInlinedProducts >= 8, 2)
    for (int half = 0; half < 2; ++half) {
      if (half == 0) {
        prepare_first_half(field, products, factors, squares);
      } else {
        prepare_second_half(field, constant, products, factors, squares);
      }
      if constexpr (MultipliesInPairs<Field>) {
        field.mul_both(products, factors);
        field.mul_both(squares, squares);
      } else {
        LIMBSMITH_UNROLL_IF(Field::kInlinedProducts >= 4, 2)
        for (int i = 0; i < 2; ++i) field.mul(products[i], factors[i], products[i]);
        LIMBSMITH_UNROLL_IF(Field::kInlinedProducts >= 4, 2)
        for (int i = 0; i < 2; ++i) field.sqr(squares[i], squares[i]);  // NOLINT(*-loop-convert)
      }
    }
  }

  /// With A, B = xP +- zP and C, D = xQ +- zQ, sets up DA, CB, A^2 and B^2.
  LIMBSMITH_FORMULA static void prepare_first_half(Field& field, Pair& products, Pair& factors,
                                                   Pair& squares) {
    field.add(factors[0], products[0], products[1]);
    field.sub(factors[1], products[0], products[1]);
    field.sub(products[0], squares[0], squares[1]);
    field.add(products[1], squares[0], squares[1]);
    squares[0] = factors[0];
    squares[1] = factors[1];
  }

  /// With E = A^2 - B^2, sets up A^2 B^2, E (B^2 + dE), (DA + CB)^2 and (DA - CB)^2.
  LIMBSMITH_FORMULA static void prepare_second_half(Field& field, const Constant& constant,
                                                    Pair& products, Pair& factors, Pair& squares) {
    factors[0] = squares[0];
    factors[1] = squares[1];
    field.add(squares[0], products[0], products[1]);
    field.sub(squares[1], products[0], products[1]);
    products[0] = factors[1];
    field.sub(factors[1], factors[0], products[0]);
    constant.multiply(field, products[1], factors[1]);
    field.add(products[1], products[1], products[0]);
  }

  LIMBSMITH_FORMULA static void swap_points(Field& field, State& state) {
    field.swap(state.low[0], state.high[0]);
    field.swap(state.low[1], state.high[1]);
  }
};

}  // namespace limbsmith::ecm
