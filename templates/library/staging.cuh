// Coalesced loads and stores, for one item to a thread.

namespace limbsmith {

// Item is a Number, or a Residue of a fixed modulus. Declare it __shared__, for a block of up to
// `Threads` threads. The block must consist of whole warps, and all lanes of a warp must call it
// together, with consecutive indices: the warp moves one run of memory, and its lanes swap the
// pieces here.
template <class Item, int Threads>
class Staging {
  static_assert(Threads % 32 == 0);
  using Piece = Number<alignof(Item) / sizeof(Word)>;
  using Index = unsigned long long;
  static constexpr int kPieces = sizeof(Item) / sizeof(Piece);

 public:
  // items[index], or zero if index >= count.
  __device__ Item load(const Item* items, Index index, Index count) {
    const Piece* all = reinterpret_cast<const Piece*>(items);
    for_own_pieces(index, count, [&](Piece& staged, Index at) { staged = all[at]; });
    return index < count ? own_row() : Item{};
  }

  // items[index] = x, unless index >= count.
  __device__ void store(Item* items, Index index, Index count, const Item& x) {
    Piece* all = reinterpret_cast<Piece*>(items);
    own_row() = x;
    for_own_pieces(index, count, [&](const Piece& staged, Index at) { all[at] = staged; });
  }

 private:
  __device__ Item& own_row() {
    return *reinterpret_cast<Item*>(rows_[internal::thread_in_block()]);
  }

  // The barriers order it against what each lane does to its own row and item, before and after.
  template <class Move>
  __device__ void for_own_pieces(Index index, Index count, Move move) {
    const Word lane = internal::thread_in_block() % 32;
    const Word first_row = internal::thread_in_block() - lane;
    const Index first = index - lane;
    __syncwarp();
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
