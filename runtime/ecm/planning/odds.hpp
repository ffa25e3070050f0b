#pragma once

#include <cstdint>

#include "ecm/bounds.hpp"

namespace limbsmith::ecm {

/// The chance that one param 3 curve finds a given prime of `digits` digits.
/// An absent B2 counts as libecm's default.
double chance_of_a_find(double digits, const Bounds& bounds);

/// The chance that all of `curves` curves miss, if each finds with `chance`.
double chance_of_a_miss(double chance, double curves);

/// B2, or roughly what libecm makes of its absence.
double expected_b2(const Bounds& bounds);

}  // namespace limbsmith::ecm
