#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "dlog/state.hpp"
#include "dlog/walks/plan.hpp"
#include "dlog/walks/point_table.hpp"
#include "support/error.hpp"

namespace limbsmith::dlog {

/// A point that is not where its steps lead.
class WrongPoint : public WrongResult {
 public:
  WrongPoint(std::string_view cause, int sender) : WrongResult("{}", cause), sender(sender) {}

  int sender;
};

/// One problem's collision search: its plan, the points so far, and what they have shown.
class Search {
 public:
  /// A search gives up once a miss is this unlikely, which keeps twenty of them within 1e-9.
  static constexpr double kMissChance = 5e-11;

  /// Goes on from `state` if that has the problem, and else starts with `design`.
  /// `state` may be null.
  Search(const SearchProblem& problem, WalkDesign design, std::size_t table_bytes, State* state);

  const Plan& plan() const { return plan_; }
  const std::optional<Outcome>& outcome() const { return outcome_; }

  int thinning() const { return table_.thinning(); }

  /// Where the walks of the stored search had got to.
  std::vector<Path> take_stored_walks() { return std::move(stored_walks_); }

  /// Counts a launch's steps, before its points are added.
  void count(double steps);

  /// Returns false if the walk has merged with another to no avail, and needs a new start.
  bool add(const StoredPoint& point, int sender = kNoSender);
  /// The point at the end of the path. Throws WrongPoint if it has another fingerprint.
  Integer verify(const StoredPoint& point, int sender) const;
  /// Drops a sender's points, at the next save also from the state.
  void forget(int sender);

  /// Walks of one speed, and the steps that they have taken together.
  struct Pack {
    double walks = 0;
    double steps = 0;
  };

  /// Kangaroos that run ahead of their herd meet fewer tracks, so their steps prove less.
  /// The packs hold all steps that were counted in this run.
  void allow_for_unequal_speeds(std::vector<Pack> packs);
  void give_up_if_hopeless();

  /// Writes the outcome, or else the new points and these walks, to the state.
  void save(std::vector<Path> walks);

 private:
  Search(const SearchProblem& problem, SearchRecord record, std::size_t table_bytes, State* state);

  /// The steps that a herd of equal speed would not have needed for as many meetings.
  double steps_astray(std::vector<Pack> packs) const;

  Plan plan_;
  PointTable table_;
  State* state_;
  double steps_;
  double astray_before_ = 0;  // in earlier runs
  double astray_ = 0;
  std::vector<Path> stored_walks_;
  std::size_t saved_points_ = 0;
  int saved_thinning_;
  std::optional<Outcome> outcome_;
};

}  // namespace limbsmith::dlog
