#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "ecm/affine.hpp"

namespace limbsmith::ecm {

/// GMP-ECM's save lines for param 3 residues modulo n, one for each curve.
/// `program` goes in the PROGRAM field, and may hold no semicolon.
std::string save_lines(const Integer& n, std::uint64_t b1, std::span<const CurveValue> residues,
                       std::string_view program);

}  // namespace limbsmith::ecm
