#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "dlog/walks/search_problem.hpp"
#include "kernels/rho/walk.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::dlog {

/// Stands for base^of_base * target^of_target.
struct Exponents {
  Integer of_base;
  Integer of_target;
};

/// The choices that fix a search's walk. State files keep them, and rely on the same choices
/// giving the same Plan in every release.
struct WalkDesign {
  std::uint64_t seed = 0;
  std::uint64_t walks = 0;      ///< the most that run at once; a kangaroo search runs exactly these
  std::uint32_t threshold = 0;  ///< see Tables

  /// The mean number of steps between distinguished points.
  double rarity() const { return static_cast<double>(kTagsToAChoice) / threshold; }
};

/// The starts and multipliers of one search, and what a collision between its walks means.
/// A seed's lowest bit tells a wild kangaroo from a tame one.
class Plan {
 public:
  Plan(SearchProblem problem, WalkDesign design);

  const SearchProblem& problem() const { return problem_; }
  const WalkDesign& design() const { return design_; }

  const Exponents& origin() const { return origin_; }
  const std::array<Exponents, kLabelBits>& seed_factors() const { return seed_factors_; }
  const std::array<Exponents, kMultipliers>& multipliers() const { return multipliers_; }
  /// The unit c of the tags.
  const Integer& scrambler() const { return scrambler_; }

  Integer element(const Exponents& exponents) const;
  /// By modular powers, which share no code with the walk.
  Integer point_at(const Path& path) const { return element(exponents_of(path)); }

  /// What follows from two paths to one point, or nothing if they have merely merged.
  std::optional<Outcome> conclude(const Path& first, const Path& second) const;

  /// A bound on the chance that an answer exists, when this many steps have shown no collision
  /// and a walk needs `tail` steps to show one.
  double miss_chance(double steps, double tail) const;

 private:
  void draw_uniformly(const Integer& bound, bool with_target, Random& random);
  void draw_kangaroos(Random& random);
  Exponents exponents_of(const Path& path) const;

  SearchProblem problem_;
  WalkDesign design_;
  Exponents origin_;
  std::array<Exponents, kLabelBits> seed_factors_;
  std::array<Exponents, kMultipliers> multipliers_;
  Integer scrambler_;
};

}  // namespace limbsmith::dlog
