// Numbers in a residue number system.

namespace limbsmith::internal {

// One lane's share of an integer: a residue for each of its slots, in both bases.
template <int Slots>
struct alignas(Number<Slots>) RnsForm {
  Word word[Slots];
};

// Nothing short of a product reduces such an integer modulo n, so sums grow. The count of terms is
// the same in all threads, and the compiler mostly knows it.
template <int Slots>
struct RnsSum : RnsForm<Slots> {
  RnsSum() = default;
  __device__ RnsSum(const RnsForm<Slots>& form, int count = 1)
      : RnsForm<Slots>(form), terms(count) {}
  int terms;
};

// Four neighbouring lanes of a block whose threads all make the same calls.
struct RnsTeam : Team<4> {
  __device__ static bool any_in_step(bool condition) { return __syncthreads_or(condition) != 0; }

  __device__ __forceinline__ static void require_in_step() {
    if (!kChecked) return;
    Team<4>::require_in_step();
    require(static_cast<Word>(__syncthreads_count(1)) == block_threads(),
            "every thread of the block must make this call: see Warp::items() and select()");
  }
};

template <class Strategy, int Words>
struct RnsModulus {
  using Internal = Traits<RnsTeam, Words / 4, true>;
  LaneSlice<Words / 4, 4> n;
  Word factor;
  Word table, constants;  // addresses in shared memory; the second is this lane's own
  Word* memory;           // the first again, since __cvta_shared_to_generic can make nvcc 13.0 hang
};

using limbsmith::select;

template <int Slots>
__device__ RnsForm<Slots> select(bool condition, const RnsForm<Slots>& a, const RnsForm<Slots>& b) {
  RnsForm<Slots> r;
  LIMBSMITH_UNROLLED
  for (int i = 0; i < Slots; ++i) r.word[i] = condition ? a.word[i] : b.word[i];
  return r;
}

template <int Slots>
__device__ RnsSum<Slots> select(bool condition, const RnsSum<Slots>& a, const RnsSum<Slots>& b) {
  const RnsForm<Slots>& x = a;
  const RnsForm<Slots>& y = b;
  return {select(condition, x, y), a.terms > b.terms ? a.terms : b.terms};
}

}  // namespace limbsmith::internal
