#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "dlog/walks/plan.hpp"
#include "dlog/walks/point_table.hpp"
#include "dlog/walks/settings.hpp"
#include "ecm/files/state.hpp"
#include "support/state_store.hpp"

namespace limbsmith::dlog {

/// An unfinished search, apart from its points.
struct SearchRecord {
  WalkDesign design;
  int thinning = 0;
  double steps = 0;
  std::vector<Path> walks;
};

/// The work done on a job, in a file. docs/state.md gives the format. Each reader throws Error for
/// what no run can have written.
class State {
 public:
  State(const StatePlace& place, std::string_view job);

  StateStore& store() { return store_; }
  /// The rounds of curves that factoring has run.
  ecm::State& curves() { return curves_; }

  /// The primes that factoring has found.
  const std::set<Integer>& primes() const { return primes_; }
  void save_prime(const Integer& prime);

  std::optional<Outcome> outcome(const SearchProblem& problem);
  /// Also drops the search and its points.
  void save_outcome(const SearchProblem& problem, const Outcome& outcome);

  std::optional<SearchRecord> search(const SearchProblem& problem);
  void read_points(const SearchProblem& problem,
                   const std::function<void(const StoredPoint&)>& visit);
  /// Adds the points from `first_new` on; if that is 0, they replace the stored ones.
  /// They reach the file with the store's next save.
  void save_search(const SearchProblem& problem, const SearchRecord& record,
                   const std::deque<StoredPoint>& points, std::size_t first_new);

 private:
  void read_primes();
  template <class T>
  void append(const SearchProblem& problem, std::string_view kind, std::span<const T> items);
  template <class T>
  void read(const SearchProblem& problem, std::string_view kind,
            const std::function<void(const T&)>& visit);

  StateStore store_;
  ecm::State curves_{store_};
  std::set<Integer> primes_;
};

/// `state` may be null.
inline bool is_time_to_save(State* state, const SaveTimer& timer) {
  return state != nullptr &&
         (state->store().is_overdue() || (timer.due() && state->store().can_afford_a_save()));
}

}  // namespace limbsmith::dlog
