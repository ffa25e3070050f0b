// The carry chains in plain C++, for the host and for widths that have no header. On the device, a
// header's generated overloads take their place.

namespace limbsmith {

template <int Words>
__host__ __device__ void add_carry(Number<Words + 1>& r, const Number<Words>& a,
                                   const Number<Words>& b, Word carry) {
  r = internal::tabulate<Words + 1>([&](int i) {
    using internal::word_or_zero;
    const auto sum = internal::DoubleWord{carry} + word_or_zero(a, i) + word_or_zero(b, i);
    carry = static_cast<Word>(sum >> 32);
    return static_cast<Word>(sum);
  });
}

template <int Words>
__host__ __device__ void sub_borrow(Number<Words + 1>& r, const Number<Words>& a,
                                    const Number<Words>& b, Word borrow) {
  add_carry(r, a, ~b, 1 - borrow);
  r.word[Words] -= 1;
}

template <int Words>
__host__ __device__ void mul_word(Number<Words + 1>& r, const Number<Words>& a, Word w) {
  internal::DoubleWord sum = 0;
  r = internal::tabulate<Words + 1>([&](int i) {
    sum = (sum >> 32) + internal::DoubleWord{w} * internal::word_or_zero(a, i);
    return static_cast<Word>(sum);
  });
}

template <int Words>
__host__ __device__ void mul_wide(Number<2 * Words>& r, const Number<Words>& a,
                                  const Number<Words>& b) {
  Number<Words> high{};
  Number<Words> queue = b;  // b's words leave below, and the product's enter at the top
  LIMBSMITH_UNROLLED_IF_NARROW
  for (int row = 0; row < Words; ++row) {
    internal::DoubleWord sum = 0;
    const auto total = internal::tabulate<Words + 1>([&](int i) {
      using internal::word_or_zero;
      sum = (sum >> 32) + internal::DoubleWord{queue.word[0]} * word_or_zero(a, i) +
            word_or_zero(high, i);
      return static_cast<Word>(sum);
    });
    high = resize<Words, 1>(total);
    queue = resize<Words, 1>(queue);
    queue.word[Words - 1] = total.word[0];
  }
  r = resize<2 * Words>(queue) | resize<2 * Words, -Words>(high);
}

template <int Words>
__host__ __device__ void sqr_wide(Number<2 * Words>& r, const Number<Words>& a) {
  mul_wide(r, a, a);
}

template <int Words>
__host__ __device__ void mul_low(Number<Words>& r, const Number<Words>& a, const Number<Words>& b) {
  Number<2 * Words> wide;
  mul_wide(wide, a, b);
  r = resize<Words>(wide);
}

}  // namespace limbsmith
