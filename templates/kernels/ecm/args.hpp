#pragma once

// What the host passes to ECM's kernels.

#include "kernels/ecm/instructions.hpp"
#include "kernels/formula.hpp"

namespace limbsmith::ecm {

/// A column of `slots` values for each cell, so that a warp reads adjacent memory.
struct CellArray {
  std::uint32_t* words;
  std::size_t slots;
};

struct LadderArgs {
  CellArray cells;
  LadderRange range;
  const std::uint32_t* sigmas;  ///< for each slot
};

template <class Instruction>
struct ProgramArgs {
  CellArray cells;
  const Instruction* instructions;
  std::size_t count;
};

/// Between one cell and a plain number for each slot, if the field keeps values in its own form.
struct ConversionArgs {
  CellArray cells;
  Cell cell;
  std::uint32_t* numbers;
};

inline constexpr EntryPoint<LadderArgs> kLadderEntry{"ecm_ladder"};
inline constexpr EntryPoint<ProgramArgs<Product>> kComputeEntry{"ecm_compute"};
inline constexpr EntryPoint<ProgramArgs<Pair>> kAccumulateEntry{"ecm_accumulate"};
inline constexpr EntryPoint<ConversionArgs> kEnterEntry{"ecm_enter"};
inline constexpr EntryPoint<ConversionArgs> kLeaveEntry{"ecm_leave"};

}  // namespace limbsmith::ecm
