#pragma once

#include <optional>
#include <string>

#include "cryptonight/backend.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::cryptonight {

/// What only a GPU has.
struct CardRates {
  /// Hashes a second if the mix's read-modify-writes were all the work. Measured.
  double ceiling = 0;
  /// Rounds a second if each multiprocessor served 32 look-ups a clock. Calculated.
  double aes_ceiling = 0;
  double compact_aes_rounds = 0;
};

/// Rates are in a second.
struct Report {
  std::string device;  ///< the card's name, or "cpu"
  std::size_t batch = 0;
  double aes_rounds = 0;
  double hashes = 0;  ///< by the wall clock, from input bytes to digests
  std::optional<CardRates> card;
};

/// On a GPU, the CPU recomputes samples of the rounds and hashes that are timed.
Report measure(const Settings& settings, DeviceSelector& devices, Random& random);

}  // namespace limbsmith::cryptonight
