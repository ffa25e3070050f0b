// Modular division, by following the division steps of gcd(n, x) modulo n.

namespace limbsmith::internal {

// Sets `quotient` to numerator / x mod n, or to zero if x is no unit. Returns whether it is one.
template <class M, class Slice>
__device__ __forceinline__ bool modular_quotient(Slice& quotient, const Slice& numerator,
                                                 const Slice& x, const M& m) {
  using Ring = Modular<M>;
  using Holders = typename Ring::Holders;
  const auto times = [&](const Slice& a, int factor) {
    return Ring::negate_if(factor < 0, Ring::mul_word(a, factor < 0 ? -factor : factor, m), m);
  };

  // d x = f numerator / 2^excess, and e x = g numerator / 2^excess, since mul_word divides by 2^32.
  DivisionSteps<Holders, Ring::kWords> steps(words_of(m.n), words_of(x));
  Slice d{};
  Slice e = numerator;
  int excess = 0;
  for (; !steps.done(); excess += 32 - Transition::kSteps) {
    const Transition t = steps.round();
    const Slice next = Ring::add(times(d, t.ff), times(e, t.fg), m);
    e = Ring::add(times(d, t.gf), times(e, t.gg), m);
    d = next;
  }
  LIMBSMITH_ROLLED
  for (; excess > 0; --excess) d = Ring::add(d, d, m);

  const bool negative = steps.f().above < 0;
  const auto unit = select(negative, ~Number<Ring::kWords>{}, words_of(Ring::small(1)));
  const bool is_unit = Holders::all(steps.f().slice == unit);
  quotient = select(is_unit, Ring::negate_if(negative, d, m), Slice{});
  return is_unit;
}

}  // namespace limbsmith::internal
