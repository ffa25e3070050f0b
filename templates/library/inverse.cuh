// Modular division, by following the division steps of gcd(n, x) modulo n.

namespace limbsmith::internal {

// Sets `quotient` to numerator / x mod n, or to zero if x is no unit. Returns whether it is one.
template <class M, class Montgomery, class Slice>
__device__ __forceinline__ bool modular_quotient(Montgomery& quotient, const Montgomery& numerator,
                                                 const Slice& x, const M& m) {
  using Ring = Modular<M>;
  using Holders = typename Ring::Holders;
  using Value = typename Ring::Value;
  const auto times = [&](const Montgomery& a, int factor) {
    return Ring::negate_if(factor < 0, Ring::mul_word(a, factor < 0 ? -factor : factor, m), m);
  };
  const auto sum = [&](const Value& a, const Value& b) {
    return Ring::stored(Ring::add(a, b, m), m);
  };

  // d x = f numerator / 2^excess, and e x = g numerator / 2^excess, since mul_word divides by 2^32.
  DivisionSteps<Holders, Ring::kWords> steps(words_of(m.n), words_of(x));
  Montgomery d{};
  Montgomery e = numerator;
  int excess = 0;
  for (; !steps.done(); excess += 32 - Transition::kSteps) {
    const Transition t = steps.round();
    const Montgomery next = sum(times(d, t.ff), times(e, t.fg));
    e = sum(times(d, t.gf), times(e, t.gg));
    d = next;
  }
  LIMBSMITH_ROLLED
  for (; excess > 0; --excess) d = sum(d, d);

  const bool negative = steps.f().above < 0;
  const auto unit = select(negative, ~Number<Ring::kWords>{},
                           words_of(slice_of<Holders, Ring::kWords>(Number<1>{1})));
  const bool is_unit = Holders::all(steps.f().slice == unit);
  quotient = select(is_unit, Montgomery(Ring::negate_if(negative, d, m)), Montgomery{});
  return is_unit;
}

}  // namespace limbsmith::internal
