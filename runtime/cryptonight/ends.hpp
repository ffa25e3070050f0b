#pragma once

// The cheap steps before and after the scratchpad, which the host does for both back ends.

#include "cryptonight/aes.hpp"
#include "cryptonight/keccak.hpp"

namespace limbsmith::cryptonight {

/// The keys, texts and mixing values that an absorbed input gives.
Registers<Block> registers_of(const State& state);

/// Puts the folded text back into the state, permutes that, and hashes it as it chooses.
Digest digest_of(State state, const Registers<Block>& folded);

}  // namespace limbsmith::cryptonight
