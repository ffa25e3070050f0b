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

// One thread, which goes its own way. Team has the same members for several lanes.
struct Solo {
  static constexpr int kLanes = 1;
  __host__ __device__ static int rank() { return 0; }
  __host__ __device__ static Word from(int /*rank*/, Word x) { return x; }
  __host__ __device__ static bool all(bool condition) { return condition; }
  __host__ __device__ static bool any_in_step(bool condition) { return condition; }
  __host__ __device__ static void require_in_step() {}
};

template <class Type>
struct Both {
  Type first, second;
};

// Lets only this header make a value from its raw parts.
struct FromParts {};

// One lane's words of a number that `Lanes` lanes hold. It is no Number, since a number's operators
// would treat each lane's words as a short number of their own.
template <int Words, int Lanes>
struct alignas(Number<Words>) LaneSlice {
  LaneSlice() = default;
  __host__ __device__ LaneSlice(FromParts, const Number<Words>& x) {
    LIMBSMITH_UNROLLED
    for (int i = 0; i < Words; ++i) word[i] = x.word[i];
  }

  Word word[Words];
};

template <int Words, int Lanes>
struct SliceType {
  using Type = LaneSlice<Words, Lanes>;
  __host__ __device__ static Type from_words(const Number<Words>& x) { return {FromParts{}, x}; }
};
template <int Words>
struct SliceType<Words, 1> {
  using Type = Number<Words>;
  __host__ __device__ static Type from_words(const Number<Words>& x) { return x; }
};
template <int Words, int Lanes>
using SliceOf = typename SliceType<Words, Lanes>::Type;

#ifdef LIMBSMITH_UNCHECKED
inline constexpr bool kChecked = false;
#else
inline constexpr bool kChecked = true;
#endif

// Stops the kernel with a message, as assert() does, but whatever NDEBUG says.
__device__ __forceinline__ void require([[maybe_unused]] bool condition,
                                        [[maybe_unused]] const char* message) {
#ifdef __CUDA_ARCH__
  if (!kChecked || condition) return;
#if defined(__CUDACC_RTC__)
  __assertfail(message, "limbsmith", 0, "a kernel", 1);
#elif defined(__linux__)
  __assert_fail(message, "limbsmith", 0, "a kernel");
#endif
  __trap();
#endif
}

// What the templates need to know of a kind of modulus.
template <class Holders, int SliceWords, bool Lazy, bool Fixed = false>
struct Traits {
  using Team = Holders;
  using Slice = SliceOf<SliceWords, Holders::kLanes>;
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
  Modulus() = default;
  __host__ __device__ Modulus(internal::FromParts, const Number<Words>& odd,
                              const Number<Words>& square, Word inverse)
      : n(odd), r_squared(square), factor(inverse) {}

  Number<Words> n;
  Number<Words> r_squared;  // R^2 mod n
  Word factor;              // -1/n mod 2^32
};

// An odd n with two spare bits for the lazy routines, whose values are below 2n.
template <int Words>
struct LazyModulus {
  using Internal = internal::Traits<internal::Solo, Words, true>;
  LazyModulus() = default;
  __host__ __device__ LazyModulus(internal::FromParts, const Modulus<Words>& m,
                                  const Number<Words>& doubled)
      : n(m.n), r_squared(m.r_squared), twice(doubled), factor(m.factor) {}

  Number<Words> n;
  Number<Words> r_squared;
  Number<Words> twice;  // 2n
  Word factor;
};

enum class Status { kOk, kEvenModulus, kNoSpareBits };

}  // namespace limbsmith
