#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "dlog/state.hpp"
#include "dlog/walks/plan.hpp"
#include "dlog/walks/point_table.hpp"

namespace limbsmith::dlog {

/// One question's collision search: its plan, the points so far, and what they have shown.
class Search {
 public:
  /// A search gives up once a miss is this unlikely, which keeps twenty of them within 1e-9.
  static constexpr double kMissChance = 5e-11;

  /// Goes on from `state` if that has the question, and else starts with `design`.
  /// `state` may be null.
  Search(const Question& question, WalkDesign design, std::size_t table_bytes, State* state);

  const Plan& plan() const { return plan_; }
  const std::optional<Outcome>& outcome() const { return outcome_; }

  /// Where a walk of the stored search had got to, until there are no more.
  std::optional<Path> take_stored_walk();

  /// Counts a launch's steps, before its points are added.
  void count(double steps) { steps_ += steps; }
  double steps() const { return steps_; }

  /// Returns false if the walk has merged with another to no avail, and needs a new start.
  bool add(const StoredPoint& point);

  void give_up_if_hopeless();

  /// Writes the outcome, or else the new points and these walks, to the state.
  void save(std::vector<Path> walks);

 private:
  Search(const Question& question, SearchRecord record, std::size_t table_bytes, State* state);

  /// The point at the end of the path. Throws WrongResult if it has another fingerprint.
  Integer recomputed(const StoredPoint& point) const;

  Plan plan_;
  PointTable table_;
  State* state_;
  double steps_;
  std::vector<Path> stored_walks_;
  std::size_t saved_points_ = 0;
  int saved_thinning_;
  std::optional<Outcome> outcome_;
};

}  // namespace limbsmith::dlog
