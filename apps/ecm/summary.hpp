#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ecm/factorer.hpp"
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

std::string as_json(const InputNumber& number, const ecm::Factorisation& factors,
                    const std::optional<WorkDone>& work = {});
/// "12 = 2^2 * 3", with composites marked.
std::string as_equation(const InputNumber& number, const ecm::Factorisation& factors);
/// The primes, then the composites, between spaces.
std::string as_list(const ecm::Factorisation& factors);

}  // namespace limbsmith::app
