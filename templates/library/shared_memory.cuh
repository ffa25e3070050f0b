// The shared memory that a caller gives to a strategy.

namespace limbsmith::internal {

// The address at which the block's shared memory ends. The dynamic part comes last.
__device__ inline Word end_of_shared_memory() {
  extern __shared__ uint4 limbsmith_dynamic_memory[];
  Word bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return static_cast<Word>(__cvta_generic_to_shared(limbsmith_dynamic_memory)) + bytes;
}

// A pointer, or an array, whose size is then known.
class SharedMemory {
 public:
  template <class Pointer>
  __device__ SharedMemory(Pointer&& start) : start_(start), bytes_(size_of(&start)) {}

  __device__ void* start() const { return start_; }

  __device__ void require_room(Word bytes) const {
    require(start_ != nullptr && __isShared(start_), "this strategy's bind() needs shared memory");
    const auto address = static_cast<Word>(__cvta_generic_to_shared(start_));
    require(address % 16 == 0, "bind() needs shared memory that is aligned to 16 bytes");
    require(bytes <= bytes_ && address + bytes <= end_of_shared_memory(),
            "too little shared memory: launch with Warp::shared_bytes(threads)");
  }

 private:
  template <class Element, decltype(sizeof 0) Count>
  __device__ static Word size_of(Element (*array)[Count]) {
    return sizeof *array;
  }
  __device__ static Word size_of(const void* /*pointer*/) { return ~0U; }

  void* start_;
  Word bytes_;
};

}  // namespace limbsmith::internal
