#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "dlog/walks/backend.hpp"
#include "dlog/walks/point_table.hpp"
#include "dlog/walks/settings.hpp"
#include "dlog/walks/slots.hpp"
#include "gpu/launch.hpp"

namespace limbsmith::dlog {

/// Keeps one back end's slots filled with the walks of some searches, and launches them.
class Walker {
 public:
  /// A search's part in this back end.
  struct Track {
    const Plan* plan = nullptr;  ///< it must outlive the track
    std::size_t most_walks = 0;
    double expected_steps = 0;
    std::vector<Path> stored{};  ///< the walks to go on with
  };

  /// Takes a point. If it returns false, the walk starts again.
  using PointHandler = std::function<bool(std::uint32_t search, const StoredPoint& point)>;

  /// Searches are numbered from 0 to `searches` - 1. `settings` and `random` must outlive it.
  Walker(const Integer& modulus, int depth, std::size_t slots, std::size_t searches,
         const SearchSettings& settings, Placement where, int threads, Random& random);

  std::size_t slots() const { return slots_.size(); }
  std::size_t free_groups() const { return slots_.free_groups(); }

  /// Adds the searches `first`, `first` + 1 and so on.
  void add(std::uint32_t first, std::vector<Track> tracks);
  void remove(std::uint32_t search);
  /// The walks with these seeds start again.
  void restart(std::vector<std::uint64_t> seeds) { slots_.mark_seeds(std::move(seeds)); }

  /// Restarts walks, fills the free slots, and launches. The host runs `meanwhile` during that.
  LaunchOutput launch(const std::function<void()>& meanwhile);

  /// Passes on the points of the searches that it still has, and recomputes one of them.
  void read(const LaunchOutput& output, const PointHandler& take);

  /// Where each search's walks are now.
  std::map<std::uint32_t, std::vector<Path>> walks();

 private:
  struct Active : Track {
    std::size_t walks = 0;
  };

  void share_out_free_groups();
  int next_rounds() const;

  const SearchSettings& settings_;
  std::size_t searches_;
  int threads_;
  Random sampler_{std::random_device{}()};  // no result depends on it, so it takes no seed
  Multisets multisets_;
  Slots slots_;
  std::unique_ptr<Backend> backend_;
  std::map<std::uint32_t, Active> tracks_;
  gpu::LaunchSizer sizer_{4};
  int last_rounds_ = 0;
};

}  // namespace limbsmith::dlog
