// Chooses the primes for a modulus, and derives their constants and the two matrices.
//
// M1 and M2 are the bases' products. A residue is kept times a scale: -1 / M2 in the first base,
// and 2^32 / M1 in the second.

namespace limbsmith::internal {

// Arithmetic modulo one prime, for the tables alone.
struct SmallPrime {
  Word p;

  __device__ Word reduce(DoubleWord x) const { return static_cast<Word>(x % p); }
  __device__ Word mul(Word x, Word y) const { return reduce(DoubleWord{x} * y); }
  __device__ Word shift(Word x, int bits = 32) const { return reduce(DoubleWord{x} << bits); }

  // Of an x that p does not divide.
  __device__ Word inverse(Word x) const {
    int older = 0, newer = 1;
    LIMBSMITH_ROLLED
    for (Word above = p; x > 1;) {
      const Word quotient = above / x, rest = above % x;
      const int next = older - static_cast<int>(quotient) * newer;
      older = newer, newer = next, above = x, x = rest;
    }
    return newer < 0 ? newer + p : newer;
  }
};

// The block's shared memory. A prime's index counts through the first base, then the second.
template <class Strategy, int Words>
class RnsTables {
  using Constant = RnsConstant;
  static constexpr int kSize = 4 * Strategy::kSlots;

 public:
  __device__ explicit RnsTables(Word* words) : words_(words) {}

  // A lane's residues lie in vectors of four.
  __device__ Word* constants(Constant array, int rank, int slot) const {
    return words_ + Strategy::kConstants / 4 + static_cast<int>(array) * Strategy::kArrayWords +
           slot / 4 * 16 + rank * 4 + slot % 4;
  }
  __device__ Word& constant(Constant array, int index) const {
    return *constants(array, index % 4, index / 4);
  }

  // With a zero above them.
  __device__ const Word* modulus_words() const { return scratch(); }

  // All but the constants that need a product. Every thread of the block calls this.
  __device__ void fill(const Number<Words>& n) const {
    Word* const remainders = words_;
    in_parallel(kSize + Strategy::kCandidates, [&](int i) {
      const SmallPrime prime{Strategy::prime(i)};
      Word rest = 0;
      LIMBSMITH_ROLLED
      for (int at = Words; at-- > 0;) rest = prime.reduce(DoubleWord{rest} << 32 | n.word[at]);
      remainders[i] = rest;
    });
    in_parallel(2 * kSize, [&](int index) { choose_prime(index, remainders); });
    in_parallel(2 * kSize, [&](int index) { derive_constants(index); });
    in_parallel(kSize * (2 * kSize + 4), [&](int i) { weigh(i % kSize, i / kSize); });
    in_parallel(Words + 1, [&](int i) { scratch()[i] = i < Words ? n.word[i] : 0; });
  }

 private:
  __device__ Word* scratch() const { return words_ + Strategy::kScratch / 4; }
  // What a residue's byte weighs, but for its place and for the other primes of its base.
  __device__ Word& row_weight(int index) const { return scratch()[index]; }
  __device__ Word& column_weight(int index) const { return scratch()[2 * kSize + index]; }
  __device__ SmallPrime prime_at(int index) const { return {constant(Constant::kPrime, index)}; }

  template <class Task>
  __device__ static void in_parallel(int count, Task task) {
    __syncthreads();
    LIMBSMITH_ROLLED
    for (int i = thread_in_block(); i < count; i += block_threads()) task(i);
  }

  // The strategy lists the second base, then the first's candidates. n must be a unit in the first.
  __device__ void choose_prime(int index, const Word* remainders) const {
    int place = index - kSize;
    if (index < kSize) {
      place = kSize - 1;
      LIMBSMITH_ROLLED
      for (int taken = 0; taken <= index;) taken += remainders[++place] != 0;
    }
    constant(Constant::kPrime, index) = Strategy::prime(place);
    constant(Constant::kModulus, index) = remainders[place];
  }

  __device__ void derive_constants(int index) const {
    const SmallPrime prime = prime_at(index);
    const Word p = prime.p, n = constant(Constant::kModulus, index);
    const bool is_first = index < kSize;
    Word cofactor = 1, other_base = 1, radix = 1;
    LIMBSMITH_ROLLED
    for (int i = 0; i < kSize; ++i) {
      const int own = is_first ? i : kSize + i, other = is_first ? kSize + i : i;
      cofactor = prime.mul(cofactor, own == index ? 1 : prime_at(own).p);
      other_base = prime.mul(other_base, prime_at(other).p);
      radix = prime.shift(radix, i < Words ? 32 : 0);
    }
    const Word scale = prime.mul(prime.inverse(other_base), is_first ? p - 1 : prime.shift(1));
    const Word scaled_n = prime.mul(n, scale);
    const Word divisor = prime.mul(prime.mul(cofactor, scale), is_first ? scaled_n : 1);
    const Word inverse = prime.inverse(divisor);
    row_weight(index) = is_first ? p - prime.shift(inverse) : inverse;
    column_weight(index) = is_first ? p - 1 : prime.shift(scaled_n);
    constant(Constant::kTwice, index) = 2 * p;
    constant(Constant::kNegated, index) = 0 - p;
    constant(Constant::kFactor, index) = montgomery_factor(p);
    constant(Constant::kCofactorInverse, index) = prime.shift(inverse);
    constant(Constant::kModulus, index) = scaled_n;
    constant(Constant::kMinusOne, index) = p - scale;
    constant(Constant::kWordRadix, index) = prime.shift(scale);
    constant(Constant::kRadix, index) = prime.mul(scale, radix);
  }

  // What the four bytes of one prime's residue add to a column: one of the first base, of the
  // second, or of the four copies of the fractions.
  __device__ void weigh(int row, int column) const {
    const bool to_second = column / kSize == 1, is_fraction = column >= 2 * kSize;
    const int source = to_second ? row : kSize + row;
    const SmallPrime from = prime_at(source), to = prime_at(is_fraction ? 0 : column);
    const Word factor = is_fraction ? 0 : to.mul(column_weight(column), to.inverse(from.p % to.p));
    Word digits[4] = {};
    LIMBSMITH_ROLLED
    for (int byte = 0; byte < 4; ++byte) {
      const Word share = from.shift(row_weight(source), 8 * byte);
      const Word weight = is_fraction ? static_cast<Word>((DoubleWord{share} << 30) / from.p)
                                      : to.mul(share, factor);
      const Word radix = to_second ? 0 - 4 * to.p : 1 << 14;  // the first is 2^32 mod p
      const Word low = weight % radix, high = weight / radix, bits = to_second ? 8 : 6;
      digits[0] |= (low & ((1 << bits) - 1)) << 8 * byte;
      digits[1] |= low >> bits << 8 * byte;
      digits[2] |= (high & 255) << 8 * byte;
      digits[3] |= high >> 8 << 8 * byte;
    }
    const int tile = to_second ? row / 8 * Strategy::kSlots + (column - kSize) / 4
                               : Strategy::kSecondMatrix / 512 + row / 8 * (Strategy::kSlots + 1) +
                                     (is_fraction ? 0 : 1 + column / 4);
    Word* const first = words_ + 128 * tile + 32 * (row / 4 % 2) + 8 * (column % 4) + row % 4;
    LIMBSMITH_UNROLLED
    for (int digit = 0; digit < 4; ++digit)
      first[64 * (digit / 2) + 4 * (digit % 2)] = digits[digit];
  }

  Word* words_;
};

}  // namespace limbsmith::internal
