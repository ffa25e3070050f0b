#include "dlog/walks/walker.hpp"

#include <algorithm>
#include <future>

#include "support/error.hpp"
#include "support/parallel.hpp"

namespace limbsmith::dlog {

Walker::Walker(const Integer& modulus, int depth, std::size_t slots, std::size_t searches,
               const SearchSettings& settings, Placement where, int threads, Random& random)
    : settings_(settings),
      searches_(searches),
      threads_(threads),
      multisets_(depth),
      slots_(slots, random),
      backend_(make_backend(modulus, multisets_, {slots, searches, settings.buffer_points}, where,
                            threads)) {}

void Walker::add(std::uint32_t first, std::vector<Track> tracks) {
  std::vector<std::optional<TableData>> tables(tracks.size());
  parallel_for(threads_, tables.size(), [&](std::size_t i) {
    tables[i].emplace(*tracks[i].plan, multisets_, backend_->words());
  });
  for (std::size_t i = 0; i < tables.size(); ++i) {
    backend_->add_search(first + i, std::move(*tables[i]));
    std::ranges::reverse(tracks[i].stored);
    tracks_.emplace(first + i, Active{std::move(tracks[i])});
  }
}

void Walker::remove(std::uint32_t search) {
  slots_.release(search);
  backend_->remove_search(search);
  tracks_.erase(search);
}

LaunchOutput Walker::launch(const std::function<void()>& meanwhile) {
  if (slots_.any_marked()) slots_.restart_marked(backend_->labels());
  share_out_free_groups();
  backend_->start(slots_.take_changes());

  const int rounds = next_rounds();
  auto running = std::async(std::launch::async, [&] { return backend_->launch(rounds); });
  meanwhile();
  LaunchOutput output = running.get();
  sizer_.record(rounds, output.seconds);
  // The clock runs one launch behind, as the host's reading does.
  if (!output.buffer_filled) slots_.pass(1.0 * last_rounds_ * multisets_.depth);
  last_rounds_ = rounds;
  return output;
}

void Walker::read(const LaunchOutput& output, const PointHandler& take) {
  // A walk that is silent for this many times the mean has fallen into a cycle.
  constexpr double kTimeout = 30;
  const std::size_t sample = output.size() > 0 ? sampler_() % output.size() : 0;
  for (std::size_t i = 0; i < output.size(); ++i) {
    const Label label = output.label(i);
    if (label.search >= searches_ || label.slot >= slots_.size()) {
      throw WrongResult("a distinguished point belongs to no walk");
    }
    const auto owner = tracks_.find(label.search);
    if (owner == tracks_.end()) continue;
    if (i == sample) output.verify(i, *owner->second.plan);
    slots_.heard_from(label);
    if (!take(label.search, {fingerprint(output.point(i)), label.path})) slots_.mark(label);
  }
  slots_.mark_silent(
      [&](std::uint32_t search) { return kTimeout * tracks_.at(search).plan->design().rarity(); });
}

std::map<std::uint32_t, std::vector<Path>> Walker::walks() {
  std::map<std::uint32_t, std::vector<Path>> walks;
  for (const Label& label : backend_->labels()) walks[label.search].push_back(label.path);
  return walks;
}

/// In proportion to the searches' sizes, so that they end at about the same time.
void Walker::share_out_free_groups() {
  std::multimap<double, std::uint32_t> by_share;
  const auto enqueue = [&](std::uint32_t search, const Active& track) {
    if (track.walks >= track.most_walks) return;
    by_share.emplace(static_cast<double>(track.walks) / track.expected_steps, search);
  };
  for (const auto& [search, track] : tracks_) enqueue(search, track);
  while (slots_.free_groups() > 0 && !by_share.empty()) {
    const std::uint32_t search = by_share.extract(by_share.begin()).mapped();
    Active& track = tracks_.at(search);
    slots_.assign_group(search, [&]() -> std::optional<Path> {
      if (track.stored.empty()) return std::nullopt;
      const Path path = track.stored.back();
      track.stored.pop_back();
      return path;
    });
    track.walks += kWalksToAGroup;
    enqueue(search, track);
  }
}

/// A launch is short beside every running search, and should fill at most half of the buffer.
int Walker::next_rounds() const {
  constexpr double kLaunchesToASearch = 64;
  const auto full = static_cast<double>(sizer_.steps());
  double rounds = full;
  double points_a_round = 0;
  for (const auto& [search, track] : tracks_) {
    const double steps_a_round = static_cast<double>(track.walks) * multisets_.depth;
    rounds = std::min(rounds, track.expected_steps / steps_a_round / kLaunchesToASearch);
    points_a_round += steps_a_round / track.plan->design().rarity();
  }
  const double fewest = full * settings_.shortest_launch_seconds / gpu::LaunchSizer::kLaunchSeconds;
  rounds = std::min(std::max(rounds, fewest),
                    static_cast<double>(settings_.buffer_points) / 2 / points_a_round);
  return static_cast<int>(std::clamp<double>(rounds, 1, kMostRounds));
}

}  // namespace limbsmith::dlog
