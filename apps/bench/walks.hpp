#pragma once

#include <cstddef>

#include "gpu/device_selector.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::bench {

struct CollisionStatistics {
  long order_bits = 0;
  /// Of the steps until a collision shows, over the root of the order.
  double mean = 0;
  double standard_error = 0;
};

/// Solves `count` >= 2 random logarithms of one prime order, modulo a prime of `words` words.
CollisionStatistics measure_collisions(int words, std::size_t count, DeviceSelector& devices,
                                       Random& random);

}  // namespace limbsmith::bench
