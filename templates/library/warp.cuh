// What each strategy's type offers.

namespace limbsmith {
namespace internal {

template <class Strategy, int Words, int Lanes>
struct BoundModulus {
  using Internal = Traits<Team<Lanes>, Words / Lanes, false>;
  SliceOf<Words / Lanes, Lanes> n, r_squared;
  Word factor;
  Word table, scratch;  // addresses in shared memory
};

template <class Strategy, int Words, int Lanes>
struct BoundLazyModulus {
  using Internal = Traits<Team<Lanes>, Words / Lanes, true>;
  SliceOf<Words / Lanes, Lanes> n, r_squared, twice;
  Word factor;
  Word table, scratch;
};

// What the strategies share whose threads work together. Neighbouring lanes hold one number, least
// significant slice first.
template <class Strategy, class Holders, int Words>
struct Cooperation : SliceAccess<Holders, Words> {
  static constexpr int kLanes = Holders::kLanes;

  // The shared memory that a block of whole warps needs, aligned to 16 bytes.
  __host__ __device__ static constexpr int shared_bytes(int threads) {
    return Strategy::kTableBytes + threads * Strategy::kThreadBytes;
  }

  // Which of a number's lanes this thread is.
  __device__ static int rank() { return Holders::rank(); }

  // Whether the condition holds in any thread that must keep in step with this one.
  __device__ static bool any(bool condition) { return Holders::any_in_step(condition); }

  // For `for (const auto item : items(count))`, which keeps them in step.
  __device__ static Items<Holders, Words> items(unsigned long long count) { return {count}; }

 protected:
  template <class Prepared>
  __device__ static void require_bindable(const Prepared& m, const SharedMemory& shared) {
    require_prepared(m);
    Holders::require_in_step();
    if constexpr (kChecked && Strategy::kTableBytes > 0) {
      shared.require_room(shared_bytes(block_threads()));
      require(static_cast<Word>(__syncthreads_count(1)) == block_threads(),
              "every thread of the block must call bind()");
    }
  }
};

// For routines that a warp runs together.
template <class Strategy, int Words, int Lanes>
struct Warp : Cooperation<Strategy, Team<Lanes>, Words> {
  using Base = Cooperation<Strategy, Team<Lanes>, Words>;
  using Slice = typename Base::Slice;
  using Base::load;
  using Base::rank;
  using Base::shared_bytes;

  // One lane's view of a modulus. Get it from bind() or prepare().
  using Modulus = BoundModulus<Strategy, Words, Lanes>;
  using LazyModulus = BoundLazyModulus<Strategy, Words, Lanes>;

  // If the strategy has a table, every thread of the block must call this with the same arguments:
  // they wait for each other, and build it together. That ends any earlier view in `shared`.
  template <class Prepared>
  __device__ static auto bind(const Prepared& m, const SharedMemory& shared) {
    Base::require_bindable(m, shared);
    return view_of(m, shared.start());
  }

  // A modulus for each number, from this lane's slice of n. Unless the status is kOk, m keeps its
  // value, and serves for meaningless results even if that is zero.
  template <class Prepared>
  [[nodiscard]] __device__ static Status prepare(Prepared& m, const Slice& n) {
    Holders::require_in_step();
    m.factor |= 1;
    return derive(m, n);
  }

 private:
  using Holders = Team<Lanes>;
  using Slices = SliceType<Words / Lanes, Lanes>;

  __device__ static Modulus view_of(const limbsmith::Modulus<Words>& m, void* shared) {
    return with_table({load(m.n), load(m.r_squared), m.factor}, shared);
  }
  __device__ static LazyModulus view_of(const limbsmith::LazyModulus<Words>& m, void* shared) {
    const Modulus own = with_table({load(m.n), load(m.r_squared), m.factor}, shared);
    return {own.n, own.r_squared, load(m.twice), own.factor, own.table, own.scratch};
  }

  [[nodiscard]] __device__ static Status derive(Modulus& m, const Slice& n) {
    static_assert(Strategy::kTableParts == 0, "a table serves one modulus: use bind()");
    const Word low = Holders::from(0, n.word[0]);
    Modulus own{n, {}, montgomery_factor(low)};
    own.r_squared = r_squared(own);
    if (low % 2 == 0) return Status::kEvenModulus;
    m = own;
    return Status::kOk;
  }
  [[nodiscard]] __device__ static Status derive(LazyModulus& m, const Slice& n) {
    const Word top = n.word[Words / Lanes - 1];
    const bool is_full = Holders::from(Lanes - 1, top) >> 30 != 0;
    const Word bit_from_below = Holders::from(rank() + Lanes - 1, top) >> 31;
    Modulus own{};
    if (const Status status = derive(own, n); status != Status::kOk) return status;
    if (is_full) return Status::kNoSpareBits;
    m = {own.n, own.r_squared, Slices::from_words(words_of(own.n) << 1 | bit_from_below),
         own.factor};
    return Status::kOk;
  }

  // Doubles n's top bit up to 2^Words in Montgomery form, which five squares take to R.
  __device__ static Slice r_squared(const Modulus& m) {
    using Ring = Modular<Modulus>;
    constexpr int kSliceBits = 32 * Words / Lanes;
    const int width = bit_width(words_of(m.n));
    int bit = 0;
    for (int lane = 0; lane < Lanes; ++lane) {
      const int its = static_cast<int>(Holders::from(lane, width));
      if (its > 0) bit = lane * kSliceBits + its - 1;
    }
    const Number<Words / Lanes> one{bit > 0 ? 1U : 0U};
    Slice power = Slices::from_words(one << (bit - rank() * kSliceBits));
    for (; Holders::any_in_step(bit < 33 * Words); ++bit) {
      power = select(bit < 33 * Words, Ring::add(power, power, m), power);
    }
    LIMBSMITH_ROLLED
    for (int i = 0; i < 5; ++i) power = Ring::sqr(power, m);
    return power;
  }

  __device__ static Modulus with_table(Modulus m, void* shared) {
    if constexpr (Strategy::kTableParts > 0) {
      m.table = static_cast<Word>(__cvta_generic_to_shared(shared));
      m.scratch = m.table + shared_bytes(thread_in_block() / 32 * 32);
      const Word threads = block_threads();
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

// What Tensor, Split and Toeplitz offer, for a kernel that is written for any strategy.
template <int Words>
struct Cios {
  static constexpr int kLanes = 1;
  using Slice = Number<Words>;
  using Modulus = limbsmith::Modulus<Words>;
  using LazyModulus = limbsmith::LazyModulus<Words>;

  __host__ __device__ static constexpr int shared_bytes(int /*threads*/) { return 0; }
  __device__ static int rank() { return 0; }
  __device__ static bool any(bool condition) { return condition; }
  __device__ static Slice load(const Slice& whole) { return whole; }
  __device__ static void store(Slice& whole, const Slice& x) { whole = x; }

  __device__ static internal::Items<internal::Solo, Words> items(unsigned long long count) {
    return {count};
  }

  template <class Prepared>
  __device__ static const Prepared& bind(const Prepared& m, void* /*shared*/) {
    internal::require_prepared(m);
    return m;
  }
  template <class Prepared>
  static void bind(const Prepared&& temporary, void* shared) = delete;

  template <class Prepared>
  [[nodiscard]] __device__ static Status prepare(Prepared& m, const Slice& n) {
    const Status status = limbsmith::prepare(m, n);
    if (status != Status::kOk && !internal::is_prepared(m.n, m.factor)) {
      m = Prepared();  // becomes the modulus 1, so that the thread can go on as a warp's lanes do
      m.n.word[0] = 1;
      m.factor = ~0U;
    }
    return status;
  }
};

}  // namespace limbsmith
