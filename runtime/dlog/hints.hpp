#pragma once

#include "dlog/decomposition.hpp"
#include "dlog/instance.hpp"

namespace limbsmith::dlog {

/// A valid instance's hints, with the order filled in if its factors were given without it.
/// `units` is the part of the instance where the base is a unit.
/// Throws Refused if the hints do not fit that base.
Hints checked_hints(const Instance& instance, const Equation& units);

}  // namespace limbsmith::dlog
