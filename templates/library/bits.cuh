// Bit operations on numbers. No word is indexed by a variable, which would take its number out of
// registers.

namespace limbsmith {
namespace internal {

// Whatever may count a shift is an integer.
template <class Type>
using IfInteger = decltype(Word{} << Type{});

// The number whose word i is word_at(i), which is called in rising order.
template <int Words, class Function>
__host__ __device__ Number<Words> tabulate(Function word_at) {
  Number<Words> r;
  LIMBSMITH_UNROLLED
  for (int i = 0; i < Words; ++i) r.word[i] = word_at(i);
  return r;
}

// A slice's words, for work that each lane does alone.
template <int Words>
__host__ __device__ const Number<Words>& words_of(const Number<Words>& x) {
  return x;
}
template <int Words, int Lanes>
__host__ __device__ Number<Words> words_of(const LaneSlice<Words, Lanes>& x) {
  return tabulate<Words>([&](int i) { return x.word[i]; });
}

// The right operand of an operator: a number, or an integer as C++ would convert it to one.
template <int Words>
struct Converted : Number<Words> {
  using Type = Converted;
  __host__ __device__ Converted(const Number<Words>& x) : Number<Words>(x) {}
  template <class Integer, class = IfInteger<Integer>>
  __host__ __device__ Converted(Integer x) {
    auto rest = +x;
    LIMBSMITH_UNROLLED
    for (int i = 0; i < Words; ++i, rest = rest >> 16 >> 16)
      this->word[i] = static_cast<Word>(rest);
  }
  __host__ __device__ const Number<Words>& number() const { return *this; }
};
template <int Words>
using Operand = typename Converted<Words>::Type;

template <int Words>
__host__ __device__ Word word_or_zero(const Number<Words>& a, int i) {
  return i >= 0 && i < Words ? a.word[i] : 0;
}

// The 32 bits of (high, low) from bit `first` <= 32 on.
__host__ __device__ inline Word funnel(Word high, Word low, Word first) {
  return static_cast<Word>((DoubleWord{high} << 32 | low) >> first);
}

// Moves words up by `count` < Words, or down if `direction` is -1.
template <int Words>
__host__ __device__ Number<Words> move_words(Number<Words> a, Word count, int direction) {
  LIMBSMITH_UNROLLED
  for (int stage = 0; 1 << stage < Words; ++stage) {
    const bool moves = (count >> stage & 1) != 0;
    const int by = direction * (1 << stage);
    a = tabulate<Words>([&](int i) { return moves ? word_or_zero(a, i - by) : a.word[i]; });
  }
  return a;
}

__host__ __device__ inline int word_popcount(Word x) {
#ifdef __CUDA_ARCH__
  return __popc(x);
#else
  int count = 0;
  for (; x != 0; x &= x - 1) ++count;
  return count;
#endif
}

__host__ __device__ inline int word_width(Word x) {
#ifdef __CUDA_ARCH__
  return 32 - __clz(static_cast<int>(x));
#else
  int width = 0;
  for (; x != 0; x >>= 1) ++width;
  return width;
#endif
}

}  // namespace internal

// x mod R, for any built-in integer.
template <int Words, class Integer, class = internal::IfInteger<Integer>>
__host__ __device__ Number<Words> to_number(Integer x) {
  return internal::Converted<Words>(x);
}

// `Size` words of a from word `First` on, with zeros beyond a's end.
template <int Size, int First = 0, int Words>
__host__ __device__ Number<Size> resize(const Number<Words>& a) {
  return internal::tabulate<Size>([&](int i) { return internal::word_or_zero(a, First + i); });
}

// `condition ? a : b` word by word, since a choice between whole numbers is one between addresses,
// in local memory.
template <int Words>
__host__ __device__ Number<Words> select(bool condition, const Number<Words>& a,
                                         const internal::Operand<Words>& b) {
  return internal::tabulate<Words>([&](int i) { return condition ? a.word[i] : b.word[i]; });
}
template <int Words, int Lanes>
__host__ __device__ internal::LaneSlice<Words, Lanes> select(
    bool condition, const internal::LaneSlice<Words, Lanes>& a,
    const internal::LaneSlice<Words, Lanes>& b) {
  return {internal::FromParts{}, select(condition, words_of(a), words_of(b))};
}

template <int Words>
__host__ __device__ Number<Words> operator~(const Number<Words>& a) {
  return internal::tabulate<Words>([&](int i) { return ~a.word[i]; });
}
template <int Words>
__host__ __device__ Number<Words> operator&(const Number<Words>& a,
                                            const internal::Operand<Words>& b) {
  return internal::tabulate<Words>([&](int i) { return a.word[i] & b.word[i]; });
}
template <int Words>
__host__ __device__ Number<Words> operator|(const Number<Words>& a,
                                            const internal::Operand<Words>& b) {
  return internal::tabulate<Words>([&](int i) { return a.word[i] | b.word[i]; });
}
template <int Words>
__host__ __device__ Number<Words> operator^(const Number<Words>& a,
                                            const internal::Operand<Words>& b) {
  return internal::tabulate<Words>([&](int i) { return a.word[i] ^ b.word[i]; });
}

// A shift by the width or more gives zero.
template <int Words>
__host__ __device__ Number<Words> operator<<(const Number<Words>& a, unsigned long long count) {
  if (count >= 32 * Words) return {};
  const auto bits = static_cast<Word>(count);
  const Number<Words> moved = internal::move_words(a, bits / 32, 1);
  return internal::tabulate<Words>([&](int i) {
    return internal::funnel(moved.word[i], internal::word_or_zero(moved, i - 1), 32 - bits % 32);
  });
}
template <int Words>
__host__ __device__ Number<Words> operator>>(const Number<Words>& a, unsigned long long count) {
  if (count >= 32 * Words) return {};
  const auto bits = static_cast<Word>(count);
  const Number<Words> moved = internal::move_words(a, bits / 32, -1);
  return internal::tabulate<Words>([&](int i) {
    return internal::funnel(internal::word_or_zero(moved, i + 1), moved.word[i], bits % 32);
  });
}

template <int Words>
__host__ __device__ Number<Words> rotl(const Number<Words>& a, int count) {
  const int bits = (count % (32 * Words) + 32 * Words) % (32 * Words);
  return a << bits | a >> (32 * Words - bits);
}
template <int Words>
__host__ __device__ Number<Words> rotr(const Number<Words>& a, int count) {
  return rotl(a, -(count % (32 * Words)));
}

// The `count` <= 32 bits from bit `first` on, with zeros beyond a's end.
template <int Words>
__host__ __device__ Word extract_bits(const Number<Words>& a, unsigned long long first,
                                      Word count = 1) {
  return (a >> first).word[0] & internal::funnel(0, ~0U, 32 - count);
}

template <int Words>
__host__ __device__ int popcount(const Number<Words>& a) {
  int count = 0;
  LIMBSMITH_UNROLLED
  for (const Word word : a.word) count += internal::word_popcount(word);
  return count;
}

// These three count as their namesakes in <bit> do.
template <int Words>
__host__ __device__ int bit_width(const Number<Words>& a) {
  int width = 0;
  LIMBSMITH_UNROLLED
  for (int i = 0; i < Words; ++i) {
    if (a.word[i] != 0) width = 32 * i + internal::word_width(a.word[i]);
  }
  return width;
}
template <int Words>
__host__ __device__ int countl_zero(const Number<Words>& a) {
  return 32 * Words - bit_width(a);
}
template <int Words>
__host__ __device__ int countr_zero(const Number<Words>& a) {
  int count = 32 * Words;
  LIMBSMITH_UNROLLED
  for (int i = Words - 1; i >= 0; --i) {
    if (a.word[i] != 0) count = 32 * i + internal::word_popcount(~a.word[i] & (a.word[i] - 1));
  }
  return count;
}

}  // namespace limbsmith
