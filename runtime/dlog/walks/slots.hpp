#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "kernels/rho/walk.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::dlog {

/// The host's record of which walk is in each of a back end's slots. It gathers the changes, for
/// Backend::start to apply between launches.
class Slots {
 public:
  Slots(std::size_t count, Random& random);

  std::size_t size() const { return slots_.size(); }
  std::size_t free_groups() const { return free_groups_.size(); }

  /// Gives the lowest free group to a search. `next_path` may supply the walks' paths; where it
  /// gives none, a walk starts afresh.
  void assign_group(std::uint32_t search, const std::function<std::optional<Path>()>& next_path);
  /// Frees all of a search's groups.
  void release(std::uint32_t search);

  /// Every busy walk has had the time for this many more steps.
  void pass(double steps) { clock_ += steps; }
  /// The walk has shown a distinguished point.
  void heard_from(const Label& label) { slots_[label.slot].last_heard = clock_; }

  /// Marks a walk for a new start, unless it has had one since it wrote this label.
  void mark(const Label& label);
  void mark_seeds(std::vector<std::uint64_t> seeds);
  /// Marks the walks that have been silent for more steps than `timeout` gives for their search.
  void mark_silent(const std::function<double(std::uint32_t search)>& timeout);
  bool any_marked() const { return !marked_.empty(); }
  /// Gives the marked walks new seeds. They keep their counts, so a kangaroo stays with its herd.
  void restart_marked(std::span<const Label> current);

  std::vector<Label> take_changes();

 private:
  struct Slot {
    std::uint32_t search = Label::kIdle;
    std::uint64_t seed = 0;
    double last_heard = 0;
    std::size_t change = 0;  // its place in changes_ plus one, or zero
  };

  /// Even slots have even seeds, which keeps the two herds of kangaroos equal.
  std::uint64_t new_seed(std::uint32_t slot) { return random_() << 1 | slot % 2; }
  void put(const Label& label);

  Random& random_;
  std::vector<Slot> slots_;
  std::set<std::uint32_t> free_groups_;  // by their first slot
  std::set<std::uint32_t> marked_;
  std::vector<Label> changes_;
  double clock_ = 0;
};

}  // namespace limbsmith::dlog
