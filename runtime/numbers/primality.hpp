#pragma once

#include "numbers/integer.hpp"
#include "support/monitor.hpp"

namespace limbsmith {

/// GMP's test cannot be stopped. Up to this size it takes less than a tenth of a second.
inline constexpr long kQuickPrimeTestBits = 4096;

/// As is_probable_prime(value), but for a larger value it throws Interrupted when `monitor` asks.
bool is_probable_prime(const Integer& value, Monitor& monitor);

/// Baillie-PSW for an odd `value` >= 3, with a chance to stop after each bit: a strong test to
/// base 2, and an extra strong Lucas test.
bool passes_baillie_psw(const Integer& value, Monitor& monitor);

enum class Primality { kUntested, kPrime, kComposite };

/// For reports that must be made even after a stop: a test that is interrupted gives kUntested.
Primality test_primality(const Integer& value, Monitor& monitor);

}  // namespace limbsmith
