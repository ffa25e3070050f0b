// As much of CUDA as the emitted header uses, on the CPU. A block's threads are fibers that take
// turns, and give way only where they must wait for each other.

#pragma once

#include <bit>
#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define __CUDA_ARCH__ 900
#define __CUDA_ARCH_FEAT_SM90_ALL
#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __shared__ static
#define __grid_constant__
#define __launch_bounds__(...)
#define __builtin_assume(condition)

struct dim3 {
  unsigned x, y, z;
};
extern dim3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads();
int __syncthreads_count(int condition);
int __syncthreads_or(int condition);
void __syncwarp();
inline unsigned __activemask() { return ~0U; }  // lanes that are out of step end in __syncwarp
bool __isShared(const void* address);
[[noreturn]] inline void __trap() { std::abort(); }
unsigned __shfl_sync(unsigned members, unsigned x, int rank, int lanes);
unsigned __ballot_sync(unsigned members, bool condition);
std::size_t __cvta_generic_to_shared(const void* address);
unsigned __funnelshift_l(unsigned low, unsigned high, unsigned bits);  // AES is not emulated
inline int __popc(unsigned x) { return std::popcount(x); }
inline int __clz(int x) { return std::countl_zero(static_cast<unsigned>(x)); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace emulator {

inline constexpr unsigned kWarpLanes = 32;

/// Ends the program if the lanes of a warp, or the threads of a block, fall out of step.
void launch(unsigned blocks, unsigned threads, std::size_t shared_bytes,
            const std::function<void()>& kernel);

/// The running block's dynamic shared memory.
std::span<std::uint8_t> shared_memory();

/// Waits until all lanes of the warp have come with the same `place`. The last to come calls
/// `together` with what each has brought.
void meet(const void* place, void* brought, const std::function<void(std::span<void*>)>& together);

[[noreturn]] void fail(const char* cause);

/// An asm statement, in the form that emulated.py gives it.
class Assembly {
 public:
  explicit Assembly(const char* listing);
  ~Assembly();

  void run(std::initializer_list<unsigned*> outputs, std::initializer_list<unsigned> inputs) const;

 private:
  struct Program;
  std::unique_ptr<Program> program_;
};

}  // namespace emulator
