// What the strategies offer whose routines a warp runs together.

namespace limbsmith {
namespace internal {

template <class Strategy, int Words, int Lanes>
struct BoundModulus {
  using Internal = Traits<Team<Lanes>, Words / Lanes, false>;
  Number<Words / Lanes> n, r_squared;
  Word factor;
  Word table, scratch;  // addresses in shared memory
};

template <class Strategy, int Words, int Lanes>
struct BoundLazyModulus {
  using Internal = Traits<Team<Lanes>, Words / Lanes, true>;
  Number<Words / Lanes> n, r_squared, twice;
  Word factor;
  Word table, scratch;
};

// `Lanes` neighbouring lanes hold one number, least significant slice first.
template <class Strategy, int Words, int Lanes>
struct Warp {
  static constexpr int kLanes = Lanes;
  using Slice = Number<Words / Lanes>;

  // One lane's view of a modulus. Get it from bind() or prepare().
  using Modulus = BoundModulus<Strategy, Words, Lanes>;
  using LazyModulus = BoundLazyModulus<Strategy, Words, Lanes>;

  // The shared memory that a block of whole warps needs, aligned to 16 bytes.
  __host__ __device__ static constexpr int shared_bytes(int threads) {
    return Strategy::kTableBytes + threads * Strategy::kThreadBytes;
  }

  // Which of a number's lanes this thread is.
  __device__ static int rank() { return Holders::rank(); }

  // Whether the condition holds in any lane of the warp: a loop that goes by this keeps in step.
  __device__ static bool any(bool condition) { return Holders::any_in_step(condition); }

  __device__ static Slice load(const Number<Words>& whole) {
    return reinterpret_cast<const Slice*>(&whole)[rank()];
  }
  __device__ static void store(Number<Words>& whole, const Slice& x) {
    reinterpret_cast<Slice*>(&whole)[rank()] = x;
  }

  // If the strategy has a table, every thread of the block must call this with the same arguments:
  // they wait for each other, and build it together. That ends any earlier view in `shared`.
  __device__ static Modulus bind(const limbsmith::Modulus<Words>& m, void* shared) {
    return with_table({load(m.n), load(m.r_squared), m.factor}, shared);
  }
  __device__ static LazyModulus bind(const limbsmith::LazyModulus<Words>& m, void* shared) {
    const Modulus own = with_table({load(m.n), load(m.r_squared), m.factor}, shared);
    return {own.n, own.r_squared, load(m.twice), own.factor, own.table, own.scratch};
  }

  // A modulus for each number, from this lane's slice of n. Unless the status is kOk, m is
  // unchanged.
  [[nodiscard]] __device__ static Status prepare(Modulus& m, const Slice& n) {
    static_assert(Strategy::kTableParts == 0, "a table serves one modulus: use bind()");
    const Word low = Holders::from(0, n.word[0]);
    Modulus own{n, {}, montgomery_factor(low)};
    own.r_squared = r_squared(own);
    if (low % 2 == 0) return Status::kEvenModulus;
    m = own;
    return Status::kOk;
  }
  [[nodiscard]] __device__ static Status prepare(LazyModulus& m, const Slice& n) {
    const Word top = n.word[Words / Lanes - 1];
    const bool is_full = Holders::from(Lanes - 1, top) >> 30 != 0;
    const Word bit_from_below = Holders::from(rank() + Lanes - 1, top) >> 31;
    Modulus own{};
    if (const Status status = prepare(own, n); status != Status::kOk) return status;
    if (is_full) return Status::kNoSpareBits;
    m = {own.n, own.r_squared, own.n << 1 | bit_from_below, own.factor};
    return Status::kOk;
  }

 private:
  using Holders = Team<Lanes>;

  // Doubles n's top bit up to 2^Words in Montgomery form, which five squares take to R.
  __device__ static Slice r_squared(const Modulus& m) {
    using Ring = Modular<Modulus>;
    constexpr int kSliceBits = 32 * Words / Lanes;
    const int width = bit_width(m.n);
    int bit = 0;
    for (int lane = 0; lane < Lanes; ++lane) {
      const int its = static_cast<int>(Holders::from(lane, width));
      if (its > 0) bit = lane * kSliceBits + its - 1;
    }
    Slice power = Slice{bit > 0 ? 1U : 0U} << (bit - rank() * kSliceBits);
    for (; Holders::any_in_step(bit < 33 * Words); ++bit) {
      power = Ring::choose(bit < 33 * Words, Ring::add(power, power, m), power);
    }
    LIMBSMITH_ROLLED
    for (int i = 0; i < 5; ++i) power = Ring::sqr(power, m);
    return power;
  }

  __device__ static Modulus with_table(Modulus m, void* shared) {
    if constexpr (Strategy::kTableParts > 0) {
      m.table = static_cast<Word>(__cvta_generic_to_shared(shared));
      m.scratch = m.table + shared_bytes(thread_in_block() / 32 * 32);
      const Word threads = blockDim.x * blockDim.y * blockDim.z;
      __syncthreads();
      LIMBSMITH_ROLLED
      for (Word part = thread_in_block(); part < Strategy::kTableParts; part += threads) {
        fill_table(part, m);
      }
      __syncthreads();
    }
    return m;
  }
};

}  // namespace internal
}  // namespace limbsmith
