// Division with remainder, and the square root.

namespace limbsmith {
namespace internal {

// Knuth's long division, a word at a time. The divisor and the rest are scaled by 2^shift(), which
// sets the divisor's top bit.
template <int Words>
class Divider {
 public:
  __host__ __device__ explicit Divider(const Number<Words>& divisor)
      : shift_(countl_zero(divisor)), divisor_(divisor << shift_) {}

  __host__ __device__ Word shift() const { return shift_; }

  // Appends a word to `rest`, which is below the divisor before and after. Returns the quotient.
  __host__ __device__ Word step(Number<Words>& rest, Word next) const {
    const Word top = rest.word[Words - 1];
    const Word leading = divisor_.word[Words - 1];
    rest = resize<Words, -1>(rest);
    rest.word[0] = next;
    const DoubleWord head = DoubleWord{top} << 32 | rest.word[Words - 1];
    if (head < leading) return 0;

    Word quotient = top == leading ? ~0U : static_cast<Word>(head / leading);  // up to 2 too high
    Number<Words + 1> product;
    mul_word(product, divisor_, quotient);
    Carried<Words> result = sub_with_borrow(rest, resize<Words>(product));
    LIMBSMITH_ROLLED
    for (Word owed = product.word[Words] + result.carry - top; owed != 0; owed -= result.carry) {
      result = add_with_carry(result.value, divisor_);
      --quotient;
    }
    rest = result.value;
    return quotient;
  }

 private:
  Word shift_;
  Number<Words> divisor_;
};

}  // namespace internal

template <int QuotientWords, int RemainderWords>
struct Division {
  Number<QuotientWords> quotient;
  Number<RemainderWords> remainder;
};

// The widths may differ. Division by zero gives a quotient of all ones, and a's low words.
template <int Words, int DivisorWords>
__host__ __device__ Division<Words, DivisorWords> div_rem(const Number<Words>& a,
                                                          const Number<DivisorWords>& b) {
  if (b == 0) return {~Number<Words>{}, resize<DivisorWords>(a)};
  const internal::Divider<DivisorWords> divider(b);
  const auto scaled = resize<Words + DivisorWords>(a) << divider.shift();
  auto rest = resize<DivisorWords, Words>(scaled);
  auto queue = resize<Words>(scaled);  // a's words leave at the top, and the quotient's enter below
  LIMBSMITH_ROLLED
  for (int i = 0; i < Words; ++i) {
    const Word quotient = divider.step(rest, queue.word[Words - 1]);
    queue = resize<Words, -1>(queue);
    queue.word[0] = quotient;
  }
  return {queue, rest >> divider.shift()};
}

template <int Words, class Integer, class = internal::IfInteger<Integer>>
__host__ __device__ Division<Words, Words> div_rem(const Number<Words>& a, Integer b) {
  return div_rem(a, to_number<Words>(b));
}

template <int Words>
__host__ __device__ Number<Words> operator/(const Number<Words>& a,
                                            const internal::Operand<Words>& b) {
  return div_rem(a, b.number()).quotient;
}
template <int Words>
__host__ __device__ Number<Words> operator%(const Number<Words>& a,
                                            const internal::Operand<Words>& b) {
  return div_rem(a, b.number()).remainder;
}

// The square root, rounded down. Newton's method falls to it from any start above.
template <int Words>
__host__ __device__ Number<Words> isqrt(const Number<Words>& a) {
  if (a == 0) return a;
  Number<Words> root = Number<Words>{1} << (bit_width(a) + 1) / 2;
  while (true) {
    const Number<Words> next = (root + a / root) >> 1;
    if (next >= root) return root;
    root = next;
  }
}

}  // namespace limbsmith
