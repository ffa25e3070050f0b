#pragma once

#include "gpu/device_selector.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::bench {

enum class Moduli { kShared, kOneEach };

struct PowerRates {
  double kernels = 0;
  double whole_call = 0;  ///< with its packing and copies
};

/// The batch calls' modular powers a second, where moduli and exponents fill the width.
PowerRates power_rates(int words, Moduli moduli, Placement where, int threads, Random& random);

}  // namespace limbsmith::bench
