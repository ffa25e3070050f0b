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
  Number<2 * Words> total{};
  for (int i = 0; i < Words; ++i) {
    internal::DoubleWord sum = 0;
    for (int j = 0; j < Words; ++j) {
      sum = (sum >> 32) + internal::DoubleWord{a.word[j]} * b.word[i] + total.word[i + j];
      total.word[i + j] = static_cast<Word>(sum);
    }
    total.word[i + Words] = static_cast<Word>(sum >> 32);
  }
  r = total;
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
