#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/device_selector.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::bench {

/// The rate of one of the fields that the build has for a workload.
struct Candidate {
  std::string strategy;
  double per_second = 0;
};

struct Rate {
  std::string key;
  std::string description;
  double per_second = 0;
  /// The same work on GMP's mpn layer, on all the CPU's threads.
  double gmp_per_second = 0;
  /// What one operation needs by the schoolbook method.
  double wide_multiplies = 0;
  /// The one that the apps take, and all of them; neither on the CPU.
  std::string strategy{};
  std::vector<Candidate> candidates{};
};

struct Report {
  std::string device;
  int words = 0;
  /// The card's wide multiplies a second; none on the CPU.
  std::optional<double> ceiling;
  std::vector<Rate> rates;
};

enum class Subject {
  kKernels,  ///< products, ladder steps and walk steps
  kLibrary,  ///< batch powers, and the products of any fixed moduli of the width
};

enum class Strategies {
  kBuilt,  ///< the best for the width, and any other that the build has
  kAll,
};

/// Measures and checks a subject's rates at one width, on the GPU if that is allowed and usable.
/// `devices` must have all_images().
Report measure(Subject subject, int words, Strategies strategies, DeviceSelector& devices,
               Random& random);

}  // namespace limbsmith::bench
