#pragma once

// Stage 2 through GMP-ECM's library, whose polynomial arithmetic is the faster way on a CPU.
// It runs in processes of a helper program.

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "ecm/bounds.hpp"
#include "gpu/device_selector.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::ecm {

/// A point with z = 1 on the curve with d = `constant`, modulo an odd n.
struct AffineCurve {
  Integer n;
  Integer constant;
  Integer x;
};

/// What a stage 2 covers, in GMP-ECM's terms.
struct Stage2Extent {
  std::uint64_t b2 = 0;
  std::string polynomial = "x^1";  ///< of the Brent-Suyama extension
};

/// The library's tables grow with B2 and have no bound of their own, so `limits` get one.
inline Stage2Limits library_limits(Stage2Limits limits, DeviceSelector& devices) {
  if (!limits.most_bytes) limits.most_bytes = devices.memory_budget();
  return limits;
}

class LibraryStage2 {
 public:
  /// The memory that `limits` allows is shared among `processes`.
  LibraryStage2(const Bounds& bounds, const Stage2Limits& limits, int processes)
      : bounds_(bounds), limits_(limits), processes_(processes) {}

  static std::string version();

  /// What the library chooses for numbers of n's size.
  Stage2Extent extent(const Integer& n) const;

  /// Tells `on_result` what each curve finds: a divisor of its n, or 1.
  /// It and `while_waiting` may throw to stop the work.
  void run(std::span<const AffineCurve> curves,
           const std::function<void(std::size_t curve, const Integer& divisor)>& on_result,
           const std::function<void()>& while_waiting) const;

 private:
  std::string request(std::string_view verb, const AffineCurve& curve) const;

  Bounds bounds_;
  Stage2Limits limits_;
  int processes_;
};

}  // namespace limbsmith::ecm
