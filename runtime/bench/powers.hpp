#pragma once

#include "gpu/processors.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::bench {

enum class Moduli { kShared, kOneEach };
enum class Span { kKernels, kWholeCall };

/// The batch calls' modular powers a second, where moduli and exponents fill the width.
double power_rate(int words, Moduli moduli, Span timed, Placement where, int threads,
                  Random& random);

}  // namespace limbsmith::bench
