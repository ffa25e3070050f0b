#pragma once

// What the host passes to the walks' kernels.

#include "kernels/formula.hpp"
#include "kernels/rho/walk.hpp"

namespace limbsmith::dlog {

struct WalkArrays {
  const Tables<std::uint32_t>* searches;
  std::uint32_t* points;  ///< for each slot
  Label* labels;
};

/// Puts each of `count` newcomers in the slot that its label names. The first `walking` of them go
/// to the end of their paths, and the rest are idle.
struct StartArgs {
  WalkArrays walks;
  const Label* newcomers;
  std::uint32_t count;
  std::uint32_t walking;
  int count_bits;
};

/// Advances the walks in the first `count` slots.
struct AdvanceArgs {
  WalkArrays walks;
  std::uint32_t count;
  const std::uint32_t* successors;
  int depth;
  int rounds;
  std::uint32_t* records;
  std::uint64_t capacity;        ///< of the records
  unsigned long long* counters;  ///< of the records, and then of each search's steps
};

inline constexpr EntryPoint<StartArgs> kStartEntry{"rho_start"};
inline constexpr EntryPoint<AdvanceArgs> kAdvanceEntry{"rho_walk"};

}  // namespace limbsmith::dlog
