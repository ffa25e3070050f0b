#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <vector>

#include "cuda.hpp"

dim3 threadIdx, blockIdx, blockDim, gridDim;  // NOLINT(readability-identifier-naming)

namespace emulator {
namespace {

constexpr std::size_t kStackBytes = 1 << 20;
constexpr std::uint8_t kRubbish = 0xA5;

struct Meeting {
  const void* place = nullptr;
  std::array<void*, kWarpLanes> brought{};
  unsigned present = 0;
  unsigned held = 0;
};

struct Fiber {
  ucontext_t context{};
  std::unique_ptr<std::array<char, kStackBytes>> stack =
      std::make_unique_for_overwrite<std::array<char, kStackBytes>>();
  bool ended = false;
};

struct Block {
  const std::function<void()>& kernel;
  std::vector<Fiber> fibers;
  std::vector<std::uint8_t> shared;
  std::vector<Meeting> warps;
  Meeting barrier{};
  ucontext_t scheduler{};
  bool moved = false;
  int votes = 0;
};

Block* block = nullptr;

/// Returns true to the last of `size` to come, which must then adjourn, and later to the others.
bool attend(Meeting& meeting, unsigned size) {
  block->moved = true;
  if (++meeting.present == size) return true;
  for (const unsigned held = meeting.held; meeting.held == held;) {
    swapcontext(&block->fibers[threadIdx.x].context, &block->scheduler);
  }
  return false;
}

void adjourn(Meeting& meeting) {
  meeting.present = 0;
  ++meeting.held;
}

void run_thread() {
  block->kernel();
  block->fibers[threadIdx.x].ended = block->moved = true;
}

void run_block() {
  std::ranges::fill(block->shared, kRubbish);
  for (Fiber& fiber : block->fibers) {
    getcontext(&fiber.context);
    fiber.context.uc_stack = {fiber.stack->data(), 0, kStackBytes};
    fiber.context.uc_link = &block->scheduler;
    fiber.ended = false;
    makecontext(&fiber.context, run_thread, 0);
  }
  while (!std::ranges::all_of(block->fibers, &Fiber::ended)) {
    block->moved = false;
    for (unsigned thread = 0; thread < blockDim.x; ++thread) {
      threadIdx.x = thread;
      Fiber& fiber = block->fibers[thread];
      if (!fiber.ended) swapcontext(&block->scheduler, &fiber.context);
    }
    if (!block->moved) fail("some threads wait for others that never come");
  }
}

/// Gives each lane the words of all.
std::array<unsigned, kWarpLanes> exchange(const void* place, unsigned members, unsigned x) {
  using Words = std::array<unsigned, kWarpLanes>;
  if (members != ~0U) fail("only whole warps are emulated");
  Words words{x};
  meet(place, &words, [](std::span<void*> lanes) {
    Words all{};
    for (unsigned i = 0; i < kWarpLanes; ++i) all[i] = static_cast<Words*>(lanes[i])->front();
    for (void* lane : lanes) *static_cast<Words*>(lane) = all;
  });
  return words;
}

}  // namespace

void fail(const char* cause) {
  std::cerr << "emulator: " << cause << '\n';
  std::abort();
}

void launch(unsigned blocks, unsigned threads, std::size_t shared_bytes,
            const std::function<void()>& kernel) {
  Block running{kernel, std::vector<Fiber>(threads), std::vector<std::uint8_t>(shared_bytes),
                std::vector<Meeting>(threads / kWarpLanes)};
  block = &running;
  blockDim = {threads, 1, 1};
  gridDim = {blocks, 1, 1};
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) run_block();
  block = nullptr;
}

std::span<std::uint8_t> shared_memory() { return block->shared; }

void meet(const void* place, void* brought, const std::function<void(std::span<void*>)>& together) {
  Meeting& meeting = block->warps.at(threadIdx.x / kWarpLanes);
  if (meeting.present > 0 && meeting.place != place) fail("the lanes of a warp are out of step");
  meeting.place = place;
  meeting.brought[threadIdx.x % kWarpLanes] = brought;
  if (!attend(meeting, kWarpLanes)) return;
  together(meeting.brought);
  adjourn(meeting);
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
void __syncthreads() {
  if (attend(emulator::block->barrier, blockDim.x)) adjourn(emulator::block->barrier);
}

int __syncthreads_count(int condition) {
  if (condition == 0) emulator::fail("only a count of all threads is emulated");
  __syncthreads();
  return static_cast<int>(blockDim.x);
}

int __syncthreads_or(int condition) {
  int& votes = emulator::block->votes;
  votes |= condition;
  __syncthreads();
  const int result = votes;
  __syncthreads();
  votes = 0;
  __syncthreads();
  return result;
}

bool __isShared(const void* address) {
  return __cvta_generic_to_shared(address) <= emulator::shared_memory().size();
}

void __syncwarp() { emulator::exchange(__func__, ~0U, 0); }

unsigned __shfl_sync(unsigned members, unsigned x, int rank, int lanes) {
  const unsigned first = threadIdx.x % emulator::kWarpLanes / lanes * lanes;
  return emulator::exchange(__func__, members, x)[first + rank % lanes];
}

unsigned __ballot_sync(unsigned members, bool condition) {
  const unsigned own = condition ? 1U << threadIdx.x % emulator::kWarpLanes : 0;
  unsigned votes = 0;
  for (const unsigned vote : emulator::exchange(__func__, members, own)) votes |= vote;
  return votes;
}

std::size_t __cvta_generic_to_shared(const void* address) {
  return static_cast<const std::uint8_t*>(address) - emulator::shared_memory().data();
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
