// Powers by fixed windows, so that the lanes of a warp keep in step whatever their exponents.

namespace limbsmith::internal {

// nvcc 12.8 and 13.0 merge local arrays whose uses do not overlap, keep the first one's lifetime,
// and then give the place to a third object too. They merge none whose address has escaped.
__device__ inline void keep_apart([[maybe_unused]] const void* array) {
#ifdef __CUDA_ARCH__
  asm volatile("" : : "l"(array));
#endif
}

// An exponent's digit of `window` bits.
__device__ __forceinline__ Word digit_of(const Word* exponent, int words, int window, int place) {
  const int at = place * window / 32;
  const Word low = at < words ? exponent[at] : 0;
  const Word high = at + 1 < words ? exponent[at + 1] : 0;
  return funnel(high, low, place * window % 32) & ((1 << window) - 1);
}

// `table` has room for 2^window slices, and window is at least 1. If the power `goes_on`, one more
// slice has that by the exponent's words above these, and `window` must divide 32 * words.
template <class M, class Slice>
__device__ __forceinline__ Slice windowed_power(const Slice& base, const Word* exponent, int words,
                                                Slice* table, int window, const M& m,
                                                bool goes_on = false) {
  using Ring = Modular<M>;
  keep_apart(table);
  keep_apart(exponent);
  const int entries = 1 << window;
  const auto digit = [&](int place) { return digit_of(exponent, words, window, place); };
  int place = 32 * words / window;
  while (!goes_on && place > 0 && !Ring::Holders::any_in_step(digit(place) != 0)) --place;

  // One loop fills the table and then uses it, so that the code has one multiply and one square.
  // Its first two products are 1 * R^2 / R and that times the base.
  table[0] = Ring::r_squared(m);
  table[1] = base;
  Slice power = Ring::integer(1, m);
  LIMBSMITH_ROLLED
  for (int filled = 0; filled < entries || place > 0;) {
    const bool filling = filled < entries;
    LIMBSMITH_ROLLED
    for (int i = filling ? window : 0; i < window; ++i) power = Ring::sqr(power, m);
    power = Ring::mul(power, table[filling ? Word{filled > 0} : digit(--place)], m);
    if (filling) {
      table[filled++] = power;
      if (filled == entries) power = table[goes_on ? entries : digit(place)];
    }
  }
  return power;
}

}  // namespace limbsmith::internal
