#pragma once

// The tables of the strategy rns take a block some 0.1 to 0.5 ms to make. One launch therefore
// makes them in global memory, and their address is the field's parameter for all later ones.

#include "kernels/formula.hpp"

namespace limbsmith {

struct TableArgs {
  std::uint32_t* tables;  ///< as large as the field's shared memory
};

inline constexpr EntryPoint<TableArgs> kTableEntry{"make_tables"};

}  // namespace limbsmith
