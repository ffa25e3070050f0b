// Sums, products and comparisons of numbers. Operators work modulo R, as those of unsigned do.

namespace limbsmith {

template <int Words>
struct Carried {
  Number<Words> value;
  bool carry;  // or borrow
};

template <int Words>
__host__ __device__ Carried<Words> add_with_carry(const Number<Words>& a,
                                                  const internal::Operand<Words>& b,
                                                  bool carry = false) {
  Number<Words + 1> sum;
  add_carry(sum, a, b.number(), carry);
  return {resize<Words>(sum), sum.word[Words] != 0};
}

template <int Words>
__host__ __device__ Carried<Words> sub_with_borrow(const Number<Words>& a,
                                                   const internal::Operand<Words>& b,
                                                   bool borrow = false) {
  Number<Words + 1> difference;
  sub_borrow(difference, a, b.number(), borrow);
  return {resize<Words>(difference), difference.word[Words] != 0};
}

template <int Words>
__host__ __device__ Number<2 * Words> mul_wide(const Number<Words>& a, const Number<Words>& b) {
  Number<2 * Words> r;
  mul_wide(r, a, b);
  return r;
}
template <int Words>
__host__ __device__ Number<2 * Words> sqr_wide(const Number<Words>& a) {
  Number<2 * Words> r;
  sqr_wide(r, a);
  return r;
}
template <int Words>
__host__ __device__ Number<Words> mul_high(const Number<Words>& a, const Number<Words>& b) {
  return resize<Words, Words>(mul_wide(a, b));
}

template <int Words>
__host__ __device__ Number<Words> operator+(const Number<Words>& a,
                                            const internal::Operand<Words>& b) {
  return add_with_carry(a, b).value;
}
template <int Words>
__host__ __device__ Number<Words> operator-(const Number<Words>& a,
                                            const internal::Operand<Words>& b) {
  return sub_with_borrow(a, b).value;
}
template <int Words>
__host__ __device__ Number<Words> operator-(const Number<Words>& a) {
  return Number<Words>{} - a;
}
template <int Words>
__host__ __device__ Number<Words> operator*(const Number<Words>& a,
                                            const internal::Operand<Words>& b) {
  Number<Words> r;
  mul_low(r, a, b.number());
  return r;
}

// These two take no Operand: C++20 also tries them reversed, which would be ambiguous.
template <int Words>
__host__ __device__ bool operator==(const Number<Words>& a, const Number<Words>& b) {
  Word differences = 0;
  LIMBSMITH_UNROLLED
  for (int i = 0; i < Words; ++i) differences |= a.word[i] ^ b.word[i];
  return differences == 0;
}
template <int Words>
__host__ __device__ bool operator!=(const Number<Words>& a, const Number<Words>& b) {
  return !(a == b);
}
template <int Words, class Integer, class = internal::IfInteger<Integer>>
__host__ __device__ bool operator==(const Number<Words>& a, Integer b) {
  return a == to_number<Words>(b);
}
template <int Words, class Integer, class = internal::IfInteger<Integer>>
__host__ __device__ bool operator!=(const Number<Words>& a, Integer b) {
  return a != to_number<Words>(b);
}
template <int Words>
__host__ __device__ bool operator<(const Number<Words>& a, const internal::Operand<Words>& b) {
  return sub_with_borrow(a, b).carry;
}
template <int Words>
__host__ __device__ bool operator<=(const Number<Words>& a, const internal::Operand<Words>& b) {
  return sub_with_borrow(a, b, true).carry;
}
template <int Words>
__host__ __device__ bool operator>(const Number<Words>& a, const internal::Operand<Words>& b) {
  return !(a <= b);
}
template <int Words>
__host__ __device__ bool operator>=(const Number<Words>& a, const internal::Operand<Words>& b) {
  return !(a < b);
}

// -1, 0 or 1, as a is below, equal to or above b.
template <int Words>
__host__ __device__ int compare(const Number<Words>& a, const internal::Operand<Words>& b) {
  const Carried<Words> difference = sub_with_borrow(a, b);
  return difference.carry ? -1 : difference.value == 0 ? 0 : 1;
}

}  // namespace limbsmith
