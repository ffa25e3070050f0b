#pragma once

// A checksum shows only that a record is as it was written. These say whether a run can have
// written it, so that no count, index or bound from a file is trusted unseen.

#include <cstddef>

#include "ecm/job.hpp"
#include "ecm/stages/batch_run.hpp"

namespace limbsmith::ecm {

/// Its bounds and curves, once a state has restored them.
bool has_possible_curves(const Job& job);

/// Its finds and cofactor, likewise.
bool has_possible_finds(const Job& job);

/// `width` is the words of a number in the batch's cells.
bool is_possible_batch(const Batch& batch, const Position& position, std::size_t width);

}  // namespace limbsmith::ecm
