#pragma once

#include <string>

#include "ecm/factorer.hpp"
#include "input/number_reader.hpp"

namespace limbsmith::app {

// One line for a number and what is known of its factors.

std::string as_json(const InputNumber& number, const ecm::Factorisation& factors);
/// "12 = 2^2 * 3", with composites marked.
std::string as_equation(const InputNumber& number, const ecm::Factorisation& factors);
/// The primes, then the composites, between spaces.
std::string as_list(const ecm::Factorisation& factors);

}  // namespace limbsmith::app
