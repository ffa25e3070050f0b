// A loop over an array that keeps a warp in step.

namespace limbsmith::internal {

// This lane's slice of a number in memory.
template <class Holders, int Words>
struct SliceAccess {
  using Slice = SliceOf<Words / Holders::kLanes, Holders::kLanes>;

  __device__ static Slice load(const Number<Words>& whole) {
    return reinterpret_cast<const Slice*>(&whole)[Holders::rank()];
  }
  __device__ static void store(Number<Words>& whole, const Slice& x) {
    reinterpret_cast<Slice*>(&whole)[Holders::rank()] = x;
  }
};

// The indices below a count, shared out over the blocks along x. Spare lanes of the last warp
// repeat the last index, so that they meet no value that the caller has not given, and store
// nothing.
template <class Holders, int Words>
class Items {
  using Index = unsigned long long;
  using Access = SliceAccess<Holders, Words>;

 public:
  struct Item {
    Index index;
    bool is_spare;

    __device__ typename Access::Slice load(const Number<Words>* numbers) const {
      return Access::load(numbers[index]);
    }
    __device__ void store(Number<Words>* numbers, const typename Access::Slice& x) const {
      if (!is_spare) Access::store(numbers[index], x);
    }
  };

  // It is its own iterator.
  __device__ Items(Index count)
      : count_(count),
        index_((blockIdx.x * Index{block_threads()} + thread_in_block()) / Holders::kLanes) {
    Holders::require_in_step();
  }
  __device__ Items begin() const { return *this; }
  __device__ Items end() const { return *this; }
  __device__ bool operator!=(const Items& /*end*/) const {
    return Holders::any_in_step(index_ < count_);
  }
  __device__ void operator++() { index_ += gridDim.x * Index{block_threads()} / Holders::kLanes; }
  __device__ Item operator*() const {
    return {index_ < count_ ? index_ : count_ - 1, index_ >= count_};
  }

 private:
  Index count_;
  Index index_;
};

}  // namespace limbsmith::internal
