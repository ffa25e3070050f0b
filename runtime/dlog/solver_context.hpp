#pragma once

#include <set>
#include <span>
#include <vector>

#include "dlog/walks/scheduler.hpp"
#include "gpu/device_selector.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::dlog {

struct SolverSettings {
  SearchSettings search{};
  /// A longer search is refused.
  double most_search_seconds = 7 * 86400;
  /// Factoring gives up when it has found nothing for about this long.
  double factoring_timeout_seconds = 20;

  /// Lifts both limits.
  void force();
};

/// Does the costly parts of one instance, factoring and collision searches, within the settings'
/// limits, and keeps their results in the state.
class SolverContext {
 public:
  SolverContext(const SolverSettings& settings, DeviceSelector& devices, Random& random);

  /// Makes a prime known to later factoring.
  void learn(const Integer& prime) { primes_.insert(prime); }

  /// Factoring is not worth more time than this, since the answer can be had without it.
  void limit_timeout(double seconds);
  void restore_timeout() { timeout_ = settings_.factoring_timeout_seconds; }

  struct Factors {
    std::vector<Integer> primes;  ///< with multiplicity
    Integer rest;                 ///< 1, or composite
  };

  /// Factors n until `enough` accepts the part that is left, or the timeout ends it.
  Factors factor(const Integer& n, const std::function<bool(const Integer& rest)>& enough);

  /// Throws Refused, with the time that it might take to split `composite`.
  [[noreturn]] void refuse_to_factor(const Integer& composite, std::string_view role) const;

  /// Throws Refused if the problems would take too long, and announces a long wait.
  void budget(std::span<const SearchProblem> problems);

  /// Answers problems with any moduli, in their order.
  std::vector<Outcome> answer(std::span<const SearchProblem> problems);

  /// Sums up the searches so far.
  double steps() const { return steps_; }
  double miss_chance() const { return miss_chance_; }

  DeviceSelector& devices() const { return devices_; }

 private:
  const SolverSettings& settings_;
  DeviceSelector& devices_;
  Random& random_;
  double timeout_;
  std::set<Integer> primes_;
  double steps_ = 0;
  double miss_chance_ = 0;
};

}  // namespace limbsmith::dlog
