#pragma once

#include <cstdint>
#include <limbsmith/factor.hpp>
#include <optional>
#include <string>

#include "input/number_reader.hpp"

namespace limbsmith::app {

/// The curves that have run on a number with one pair of bounds.
struct WorkDone {
  std::uint64_t b1;
  std::uint64_t b2;
  std::uint64_t curves;
  std::optional<double> miss_chance;
};

// One line for a number and what is known of its factors.

std::string as_json(const InputNumber& number, const Factorisation& factors,
                    const std::optional<WorkDone>& work = {});
/// "12 = 2^2 * 3", with a mark after each piece that is no prime.
std::string as_equation(const InputNumber& number, const Factorisation& factors);
/// The primes, then the other pieces, between spaces. A mark joins its piece: "15(composite)".
std::string as_list(const Factorisation& factors, bool marked);
/// "Complete factorisation: " or "Incomplete factorisation: ", and the equation.
std::string as_verdict(const InputNumber& number, const Factorisation& factors);

/// The bit of the exit status that says that a composite may be left.
inline constexpr int kIncompleteStatus = 16;

}  // namespace limbsmith::app
