#ifdef __CUDA_ARCH__
#define LIMBSMITH_UNROLLED _Pragma("unroll")
#define LIMBSMITH_ROLLED _Pragma("unroll 1")
#define LIMBSMITH_UNROLLED_IF_NARROW _Pragma("unroll(Words <= 12 ? Words : 1)")
#else
#define LIMBSMITH_UNROLLED
#define LIMBSMITH_ROLLED
#define LIMBSMITH_UNROLLED_IF_NARROW
#endif

namespace limbsmith {

using Word = unsigned int;

// An unsigned integer below R = 2^(32 Words), least significant word first.
template <int Words>
struct alignas(Words % 4 == 0   ? 16
               : Words % 2 == 0 ? 8
                                : 4) Number {
  Word word[Words];
};

namespace internal {

using DoubleWord = unsigned long long;

struct Solo;

// What the templates need to know of a kind of modulus.
template <class Holders, int SliceWords, bool Lazy, bool Fixed = false>
struct Traits {
  using Team = Holders;
  using Slice = Number<SliceWords>;
  static constexpr bool kLazy = Lazy;
  static constexpr bool kFixed = Fixed;
};
template <int Words, bool Lazy>
using FixedTraits = Traits<Solo, Words, Lazy, true>;

}  // namespace internal

// An odd n for the fully reduced routines, whose values are below n. Fill it with prepare().
template <int Words>
struct Modulus {
  using Internal = internal::Traits<internal::Solo, Words, false>;
  Number<Words> n;
  Number<Words> r_squared;  // R^2 mod n
  Word factor;              // -1/n mod 2^32
};

// An odd n with two spare bits for the lazy routines, whose values are below 2n.
template <int Words>
struct LazyModulus {
  using Internal = internal::Traits<internal::Solo, Words, true>;
  Number<Words> n;
  Number<Words> r_squared;
  Number<Words> twice;  // 2n
  Word factor;
};

enum class Status { kOk, kEvenModulus, kNoSpareBits };

}  // namespace limbsmith
