#include "dlog/solver_context.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "ecm/factorer.hpp"
#include "ecm/planning/effort.hpp"
#include "numbers/factors.hpp"
#include "support/error.hpp"
#include "support/quantities.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::dlog {
namespace {

constexpr double kLongWaitSeconds = 60;

std::map<Integer, std::vector<SearchProblem>> by_modulus(std::span<const SearchProblem> problems) {
  std::map<Integer, std::vector<SearchProblem>> groups;
  for (const SearchProblem& problem : problems) groups[problem.modulus].push_back(problem);
  return groups;
}

}  // namespace

void SolverSettings::force() {
  most_search_seconds = factoring_timeout_seconds = std::numeric_limits<double>::infinity();
}

SolverContext::SolverContext(const SolverSettings& settings, DeviceSelector& devices,
                             Random& random)
    : settings_(settings),
      devices_(devices),
      random_(random),
      timeout_(settings.factoring_timeout_seconds) {}

void SolverContext::limit_timeout(double seconds) { timeout_ = std::min(timeout_, seconds); }

SolverContext::Factors SolverContext::factor(const Integer& n,
                                             const std::function<bool(const Integer&)>& enough) {
  constexpr double kGrowthOfARound = 3;  // so the next round of curves would end past the limit
  std::vector<Integer> known;
  Integer unknown = n;
  const auto take_out = [&](const std::set<Integer>& primes) {
    for (const Integer& prime : primes) {
      known.insert(known.end(), divide_out(unknown, prime), prime);
    }
  };
  State* const state = settings_.search.state;
  // The stored curves give the primes again, unless other hints lead to other composites.
  const bool keeps_primes = state != nullptr && !state->store().automatic();
  take_out(primes_);
  if (state != nullptr) take_out(state->primes());

  ecm::Factorer factorer(
      unknown, devices_, random_,
      {settings_.search.coordinator, state != nullptr ? &state->curves() : nullptr});
  // What it has before its first curve costs less to find again than to save.
  for (const Integer& prime : factorer.result().primes) learn(prime);
  Factors factors{{}, n + 1};
  for (Stopwatch since_find;; factorer.step()) {
    const ecm::Pieces result = factorer.result();
    if (!result.untested.empty()) throw Interrupted();
    if (const Integer rest = result.cofactor(); rest != factors.rest) {
      factors = {result.primes, rest};
      for (const Integer& prime : result.primes) {
        if (primes_.insert(prime).second && keeps_primes) state->save_prime(prime);
      }
      if (!factorer.can_step() || enough(rest)) break;
      since_find = {};
    }
    if (kGrowthOfARound * since_find.seconds() > timeout_) break;
  }
  factors.primes.insert(factors.primes.end(), known.begin(), known.end());
  return factors;
}

void SolverContext::refuse_to_factor(const Integer& composite, std::string_view role) const {
  // ECM needs about exp(sqrt(2 ln p ln ln p)) / 3 ladder steps for a prime p.
  const double log_p = NTL::log(composite) / 2;
  const double steps = std::exp(std::sqrt(2 * log_p * std::log(log_p))) / 3;
  const double seconds = steps * ecm::estimate_step_seconds(composite) / devices_.threads();
  throw Refused(
      "{} has a composite factor of {} bits that did not split; ECM may need {} for it on "
      "this CPU. Give the order or the factors as hints, or --force to keep trying",
      role, NTL::NumBits(composite), as_duration(seconds));
}

void SolverContext::budget(std::span<const SearchProblem> problems) {
  double seconds = 0;
  double steps = 0;
  for (const auto& [modulus, group] : by_modulus(problems)) {
    seconds += devices_.expected_seconds(work_of(group, settings_.search, devices_.threads()));
    steps += total_steps(group);
  }
  const std::string estimate = std::isfinite(steps)
                                   ? fmt::format("the search needs about 2^{:.0f} steps, or {}",
                                                 std::log2(steps), as_duration(seconds))
                                   : "the search needs " + as_duration(seconds);
  if (seconds > settings_.most_search_seconds) {
    throw Refused("{}; give --interval if the answer's range is known, or --force to start anyway",
                  estimate);
  }
  if (seconds > kLongWaitSeconds) devices_.monitor().note(estimate);
}

std::vector<Outcome> SolverContext::answer(std::span<const SearchProblem> problems) {
  std::map<std::string, Outcome> by_key;
  for (const auto& [modulus, group] : by_modulus(problems)) {
    const auto outcomes = dlog::answer(group, settings_.search, devices_, random_);
    for (std::size_t i = 0; i < group.size(); ++i) {
      by_key[group[i].key()] = outcomes[i];
      steps_ += outcomes[i].steps;
      miss_chance_ += outcomes[i].miss_chance;
    }
  }
  std::vector<Outcome> outcomes;
  for (const SearchProblem& problem : problems) outcomes.push_back(by_key.at(problem.key()));
  return outcomes;
}

}  // namespace limbsmith::dlog
