// Coalesced loads and stores, for one number to a thread.

namespace limbsmith {

// Declare it __shared__, for a block of up to `Threads` threads in whole warps. All lanes of a warp
// call it together, with consecutive indices: the warp moves one run of memory, and its lanes swap
// the pieces here.
template <int Words, int Threads>
class Staging {
  static_assert(Threads % 32 == 0);
  using Piece = Number<alignof(Number<Words>) / sizeof(Word)>;
  using Index = unsigned long long;
  static constexpr int kPieces = sizeof(Number<Words>) / sizeof(Piece);

 public:
  // numbers[index], or zero if index >= count.
  __device__ Number<Words> load(const Number<Words>* numbers, Index index, Index count) {
    const Piece* all = reinterpret_cast<const Piece*>(numbers);
    for_own_pieces(index, count, [&](Piece& staged, Index at) { staged = all[at]; });
    const Number<Words> x = index < count ? own_row() : Number<Words>{};
    __syncwarp();
    return x;
  }

  // numbers[index] = x, unless index >= count.
  __device__ void store(Number<Words>* numbers, Index index, Index count, const Number<Words>& x) {
    Piece* all = reinterpret_cast<Piece*>(numbers);
    own_row() = x;
    __syncwarp();
    for_own_pieces(index, count, [&](const Piece& staged, Index at) { all[at] = staged; });
  }

 private:
  __device__ Number<Words>& own_row() {
    return *reinterpret_cast<Number<Words>*>(rows_[internal::thread_in_block()]);
  }

  template <class Move>
  __device__ void for_own_pieces(Index index, Index count, Move move) {
    const Word lane = internal::thread_in_block() % 32;
    const Word first_row = internal::thread_in_block() - lane;
    const Index first = index - lane;
    LIMBSMITH_UNROLLED
    for (int round = 0; round < kPieces; ++round) {
      const Word piece = 32 * round + lane;
      if (first + piece / kPieces >= count) break;
      move(rows_[first_row + piece / kPieces][piece % kPieces], first * kPieces + piece);
    }
    __syncwarp();
  }

  Piece rows_[Threads][kPieces | 1];  // an odd length spreads the rows over the banks
};

}  // namespace limbsmith
