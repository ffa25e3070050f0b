// Modular operations on residue numbers. An x modulo n is kept as some integer that is congruent to
// x M1, and at most B in size for each of its terms, where B is in mont_mul's contract.

namespace limbsmith::internal {

template <class Strategy, int Words>
struct Modular<RnsModulus<Strategy, Words>> {
  using M = RnsModulus<Strategy, Words>;
  using Holders = RnsTeam;
  using Slice = typename M::Internal::Slice;
  using Montgomery = RnsForm<2 * Strategy::kSlots>;
  using Value = RnsSum<2 * Strategy::kSlots>;
  static constexpr int kWords = Words / 4;

  __device__ __forceinline__ static Value add(const Value& a, const Value& b, const M& m) {
    Montgomery r;
    mod_add(r, a, b, m);
    return limited({r, a.terms + b.terms}, m);
  }
  __device__ __forceinline__ static Value sub(const Value& a, const Value& b, const M& m) {
    Montgomery r;
    mod_sub(r, a, b, m);
    return limited({r, a.terms + b.terms}, m);
  }
  __device__ __forceinline__ static Value negate_if(bool negative, const Value& a, const M& m) {
    Montgomery negated;
    mod_sub(negated, {}, a, m);
    return select(negative, Value(negated, a.terms), a);
  }

  // These take any number of terms that a Value can have.
  __device__ __forceinline__ static Both<Montgomery> mul_both(const Both<Montgomery>& a,
                                                              const Both<Montgomery>& b,
                                                              const M& m) {
    Both<Montgomery> r;
    mont_mul(r, a, b, m);
    return r;
  }
  __device__ __forceinline__ static Montgomery mul(const Montgomery& a, const Montgomery& b,
                                                   const M& m) {
    return mul_both({a, {}}, {b, {}}, m).first;
  }
  __device__ __forceinline__ static Montgomery sqr(const Montgomery& a, const M& m) {
    return mul(a, a, m);
  }

  __device__ __forceinline__ static Value mul_word(const Value& a, Word w, const M& m) {
    return limited({word_product(a, w, m), a.terms + 1}, m);
  }

  __device__ __forceinline__ static Montgomery stored(const Value& a, const M& m) {
    if (a.terms <= 1) return a;
    Holders::require_in_step();
    return mul(a, one(m), m);
  }

  __device__ __forceinline__ static Montgomery enter(const Slice& a, const M& m) {
    return mul(residues_of(a, m), r_squared(m), m);
  }

  // Takes a below 2n, and then its words off, one at a time.
  __device__ __forceinline__ static Slice leave(const Montgomery& a, const M& m) {
    Montgomery rest = word_product(mul(a, constant(RnsConstant::kWordRadix, m), m), 1, m);
    const int first = kWords * Holders::rank();
    Number<kWords> own{};
    Word borrow = 0, own_borrow = 0;
    LIMBSMITH_ROLLED
    for (int i = 0; i <= Words; ++i) {
      Word word;
      low_word(word, rest, m);
      combine(rest, rest, 1, constant(RnsConstant::kMinusOne, m), word, m);
      if (i == first) own_borrow = borrow;
      borrow = word < DoubleWord{Tables(m.memory).modulus_words()[i]} + borrow;
      own = tabulate<kWords>([&](int j) { return i == first + j ? word : own.word[j]; });
    }
    const Number<kWords> less = sub_with_borrow(own, words_of(m.n), own_borrow).value;
    return {FromParts{}, select(borrow != 0, own, less)};
  }

  __device__ static Montgomery one(const M& m) { return constant(RnsConstant::kMontgomeryOne, m); }
  __device__ static Montgomery r_squared(const M& m) {
    return constant(RnsConstant::kMontgomerySquared, m);
  }

  // The integer w itself, which stands for w / M1.
  __device__ static Montgomery integer(Word w, const M& m) {
    Montgomery r;
    combine(r, {}, 0, constant(RnsConstant::kWordRadix, m), w, m);
    return r;
  }

  __device__ __forceinline__ static Montgomery times_radix(const Montgomery& a, const M& m) {
    return mul(a, mul(constant(RnsConstant::kRadix, m), r_squared(m), m), m);
  }

  __device__ __forceinline__ static bool is_zero(const Montgomery& a, const M& m) {
    return Holders::all(words_of(leave(a, m)) == 0);
  }

  __device__ __forceinline__ static bool invert(Montgomery& r, const Montgomery& a, const M& m) {
    return modular_quotient(r, one(m), leave(a, m), m);
  }

  // a w / 2^32, which is less than a + n in size.
  __device__ __forceinline__ static Montgomery word_product(const Montgomery& a, Word w,
                                                            const M& m) {
    Word low;
    low_word(low, a, m);
    Montgomery r;
    combine(r, a, w, constant(RnsConstant::kModulus, m), low * w * m.factor, m);
    return r;
  }

  // The constants that Tables::fill leaves. M1^2 is R^4 / M1, times each prime thrice, over R^4.
  __device__ __forceinline__ static void complete_tables(const Slice& r_squared, const M& m) {
    constexpr int kPrimes = 4 * Strategy::kSlots;
    static_assert(Words <= kPrimes && 3 * kPrimes <= 4 * Words);
    Montgomery x = sqr(residues_of(r_squared, m), m);
    if (thread_in_block() < 32) {
      LIMBSMITH_ROLLED
      for (int i = 0; i < 4 * Words; ++i) {
        const Word prime = Tables(m.memory).constant(RnsConstant::kPrime, i % kPrimes);
        x = word_product(x, i < 3 * kPrimes ? prime : 1, m);
      }
    }
    set_constant(RnsConstant::kMontgomerySquared, x, m);
    set_constant(RnsConstant::kMontgomeryOne, mul(x, integer(1, m), m), m);
  }

 private:
  using Tables = RnsTables<Strategy, Words>;

  __device__ __forceinline__ static Value limited(const Value& a, const M& m) {
    if (a.terms > kRnsMostTerms) return stored(a, m);
    return a;
  }

  // By Horner's rule from the lowest word: each step adds a word times R, and divides by 2^32.
  __device__ __forceinline__ static Montgomery residues_of(const Slice& a, const M& m) {
    Number<kWords> rest = words_of(a);
    Montgomery r{};
    LIMBSMITH_ROLLED
    for (int i = 0; i < Words; ++i) {
      const Word word = Holders::from(i / kWords, rest.word[0]);
      combine(r, r, 1, constant(RnsConstant::kRadix, m), word, m);
      rest = tabulate<kWords>([&](int j) { return rest.word[(j + 1) % kWords]; });
    }
    return r;
  }

  __device__ __forceinline__ static Montgomery constant(RnsConstant array, const M& m) {
    Montgomery r;
    LIMBSMITH_UNROLLED
    for (int i = 0; i < 2 * Strategy::kSlots; i += 4) {
      const Word* first = Tables(m.memory).constants(array, Holders::rank(), i);
      const Number<4> four = *reinterpret_cast<const Number<4>*>(first);
      LIMBSMITH_UNROLLED
      for (int j = 0; j < 4 && i + j < 2 * Strategy::kSlots; ++j) r.word[i + j] = four.word[j];
    }
    return r;
  }

  // To the first team's x.
  __device__ __forceinline__ static void set_constant(RnsConstant array, const Montgomery& x,
                                                      const M& m) {
    if (thread_in_block() < 4) {
      LIMBSMITH_UNROLLED
      for (int i = 0; i < 2 * Strategy::kSlots; ++i) {
        *Tables(m.memory).constants(array, Holders::rank(), i) = x.word[i];
      }
    }
    __syncthreads();
  }
};

// What the strategy's type offers, as Warp does for the others.
template <class Strategy, int Words>
struct RnsBlock : Cooperation<Strategy, RnsTeam, Words> {
  using Modulus = RnsModulus<Strategy, Words>;
  using LazyModulus = Modulus;

  // Every thread of the block must call this with the same arguments.
  template <class Prepared>
  __device__ __forceinline__ static Modulus bind(const Prepared& whole,
                                                 const SharedMemory& shared) {
    RnsBlock::require_bindable(whole, shared);
    require(block_threads() % 128 == 0, "this strategy needs blocks of a multiple of 128 threads");
    Word* const memory = aligned(shared.start());
    RnsTables<Strategy, Words>(memory).fill(whole.n);
    const Modulus m = view_of(memory);
    Modular<Modulus>::complete_tables(RnsBlock::load(whole.r_squared), m);
    return m;
  }

 protected:
  __device__ static Word* aligned(void* shared) {
    return static_cast<Word*>(shared) + (0 - __cvta_generic_to_shared(shared)) % 128 / 4;
  }

  // Once each thread has written its part of the tables.
  __device__ __forceinline__ static Modulus view_of(Word* memory) {
    Modulus m{};
    m.memory = memory;
    m.table = static_cast<Word>(__cvta_generic_to_shared(memory));
    m.constants = m.table + Strategy::kConstants + 16 * RnsTeam::rank();
    publish_table(m);
    __syncthreads();
    const Word* const n = RnsTables<Strategy, Words>(memory).modulus_words();
    m.n = RnsBlock::load(*reinterpret_cast<const Number<Words>*>(n));
    m.factor = montgomery_factor(n[0]);
    return m;
  }
};

}  // namespace limbsmith::internal
