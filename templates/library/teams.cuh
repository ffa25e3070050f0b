// The threads that hold one number, and the threads that must therefore keep in step.

namespace limbsmith::internal {

__device__ inline Word thread_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__device__ inline Word block_threads() { return blockDim.x * blockDim.y * blockDim.z; }

// `Lanes` neighbouring lanes of a warp whose 32 lanes all make the same calls.
template <int Lanes>
struct Team {
  static constexpr int kLanes = Lanes;
  __device__ static int rank() { return static_cast<int>(thread_in_block() % Lanes); }

  // The x of the team's lane with that rank, modulo the number of lanes.
  __device__ static Word from(int rank, Word x) {
    return Lanes == 1 ? x : __shfl_sync(~0U, x, rank, Lanes);
  }

  // Whether the condition holds in the whole team.
  __device__ static bool all(bool condition) {
    if (Lanes == 1) return condition;
    const Word first = thread_in_block() % 32 / Lanes * Lanes;
    return __ballot_sync(~0U, !condition) >> first << (32 - Lanes) == 0;
  }

  // Whether it holds anywhere in the warp. Loops and branches around routines must go by this.
  __device__ static bool any_in_step(bool condition) { return __ballot_sync(~0U, condition) != 0; }

  // Without this check, a routine that lacks some lanes gives wrong numbers to the others.
  __device__ __forceinline__ static void require_in_step() {
    if (!kChecked) return;
    __syncwarp();
    require(__activemask() == ~0U,
            "all 32 lanes of a warp must make this call: see Warp::items() and select()");
  }
};

// This lane's slice, of `Words` words, of a number that each lane has whole.
template <class Holders, int Words, int WholeWords>
__device__ SliceOf<Words, Holders::kLanes> slice_of(const Number<WholeWords>& whole) {
  const Number<WholeWords> own = whole >> (32 * Words * Holders::rank());
  return SliceType<Words, Holders::kLanes>::from_words(resize<Words>(own));
}

}  // namespace limbsmith::internal
