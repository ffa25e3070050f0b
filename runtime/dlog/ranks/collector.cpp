#include "dlog/ranks/collector.hpp"

#include <numeric>

#include "cluster/coordinator.hpp"
#include "cluster/packing.hpp"
#include "dlog/ranks/request.hpp"
#include "dlog/walks/backend.hpp"
#include "dlog/walks/search.hpp"

namespace limbsmith::dlog {
namespace {

class Collector {
 public:
  Collector(const SearchProblem& problem, const WalkDesign& design, const SearchSettings& settings,
            Monitor& monitor)
      : settings_(settings),
        coordinator_(*settings.coordinator),
        monitor_(monitor),
        search_(problem, design, settings.memory, settings.state) {
    if (const std::size_t walks = search_.plan().design().walks; 2 * walks <= design.walks) {
      monitor.note(
          fmt::format("the stored search keeps its {} walks, though the ranks could run {}", walks,
                      design.walks));
    }
  }

  void start(std::span<const std::size_t> capacities, Placement where, Random& random) {
    const WalkDesign& design = search_.plan().design();
    const std::vector<Path> stored = search_.take_stored_walks();
    std::span<const Path> unassigned = stored;
    std::size_t capacity = std::reduce(capacities.begin(), capacities.end());
    // A herd of kangaroos keeps its size, even if it was made for other hardware.
    const bool herd = search_.plan().problem().kind == SearchProblem::Kind::kKangaroo;
    std::size_t groups =
        (herd || settings_.walks ? design.walks : std::min(design.walks, capacity)) /
        kWalksToAGroup;
    for (const std::size_t own : capacities) {
      const int rank = static_cast<int>(shares_.size());
      const std::size_t walks = (groups * own + capacity / 2) / capacity * kWalksToAGroup;
      groups -= walks / kWalksToAGroup;
      capacity -= own;
      const auto paths = unassigned.first(std::min(walks, unassigned.size()));
      unassigned = unassigned.subspan(paths.size());
      shares_.push_back({walks, {paths.begin(), paths.end()}, 0, walks > 0});
      if (walks == 0) continue;

      Request request =
          request_for(Request::Kind::kWalk, {search_.plan().problem()}, where, settings_, random);
      request.design = design;
      request.thinning = search_.thinning();
      request.walks = walks;
      request.stored = shares_.back().paths;
      request.checkpoints = settings_.state != nullptr;
      coordinator_.start_task(rank, kService, cluster::pack(request));
    }
  }

  Outcome run() {
    try {
      distrusting([&] { collect(); });
    } catch (const Error&) {
      coordinator_.stop_all(
          monitor_, [&](const cluster::Reply& reply) { distrusting([&] { take(reply); }); });
      distrusting([&] { save(); });
      throw;
    }
    return search_.outcome().value();
  }

 private:
  struct Share {
    std::size_t walks = 0;
    std::vector<Path> paths;  // at its last checkpoint
    double steps = 0;
    bool walking = false;
    bool trusted = true;
  };

  void collect() {
    for (SaveTimer timer; !search_.outcome();) {
      if (const auto reply = coordinator_.receive(monitor_)) take(*reply);
      if (!is_time_to_save(settings_.state, timer)) continue;
      save();
      timer.restart();
    }
    // The steps that ranks take until they hear of the outcome count too, if they come soon.
    constexpr double kSecondsForLastPointBatches = 0.5;
    for (const Stopwatch waited; std::ranges::any_of(shares_, &Share::walking) &&
                                 waited.seconds() < kSecondsForLastPointBatches;) {
      if (const auto reply = coordinator_.receive(monitor_)) take(*reply);
    }
    for (int rank = 0; rank < std::ssize(shares_); ++rank) {
      if (shares_[rank].walking) coordinator_.cancel(rank);
    }
    save();
  }

  void take(const cluster::Reply& reply) {
    if (!shares_.at(reply.rank).trusted) return;
    PointBatch point_batch;
    coordinator_.check_rank(reply.rank,
                            [&] { point_batch = cluster::unpack<PointBatch>(reply.body); });
    read(reply.rank, std::move(point_batch));
  }

  void read(int rank, PointBatch point_batch) {
    Share& share = shares_[rank];
    const bool was_over = search_.outcome().has_value();
    if (!(point_batch.steps >= 0) || (point_batch.is_last && !was_over) ||
        (!point_batch.walks.empty() && point_batch.walks.size() != share.walks)) {
      coordinator_.reject(rank, "its reply does not fit the search");
    }
    share.steps += point_batch.steps;
    share.walking = !point_batch.is_last;
    search_.count(point_batch.steps);
    if (was_over) return;

    const std::vector<StoredPoint>& points = point_batch.points;
    if (!points.empty()) search_.verify(points[sampler_() % points.size()], rank);
    Ack ack;
    for (auto point = points.begin(); point != points.end() && !search_.outcome(); ++point) {
      if (!search_.add(*point, rank)) ack.merged.push_back(point->path.seed);
    }
    if (!point_batch.walks.empty()) share.paths = std::move(point_batch.walks);
    judge();

    ack.thinning = search_.thinning();
    if (!search_.outcome()) return coordinator_.send_update(rank, cluster::pack(ack));
    for (int each = 0; each < std::ssize(shares_); ++each) {
      if (shares_[each].walking)
        coordinator_.send_update(each, cluster::pack(Ack{.search_is_over = true}));
    }
  }

  void judge() {
    std::vector<Search::Pack> packs;
    for (const Share& share : shares_) {
      if (share.walks > 0) packs.push_back({static_cast<double>(share.walks), share.steps});
    }
    search_.allow_for_unequal_speeds(std::move(packs));
    search_.give_up_if_hopeless();
  }

  void save() {
    if (search_.outcome()) search_.plan().problem().check(*search_.outcome());
    if (settings_.state == nullptr) return;
    if (search_.outcome()) return search_.save({});
    if (!settings_.state->store().is_saving()) return;
    std::vector<Path> walks;
    for (const Share& share : shares_)
      walks.insert(walks.end(), share.paths.begin(), share.paths.end());
    search_.save(std::move(walks));
    settings_.state->store().save();
  }

  /// A rank with one wrong result may have given more, so all of its points go.
  void distrusting(const std::function<void()>& work) {
    const auto distrust = [&](int rank) {
      if (rank < std::ssize(shares_)) shares_[rank].trusted = false;
      search_.forget(rank);
    };
    try {
      work();
    } catch (const cluster::WrongRank& wrong) {
      distrust(wrong.rank);
      throw;
    } catch (const WrongPoint& wrong) {
      if (wrong.sender == kNoSender) throw;
      distrust(wrong.sender);
      coordinator_.reject(wrong.sender, wrong.what());
    }
  }

  const SearchSettings& settings_;
  cluster::Coordinator& coordinator_;
  Monitor& monitor_;
  Random sampler_{std::random_device{}()};  // no result depends on it, so it takes no seed
  Search search_;
  std::vector<Share> shares_;  // by rank
};

}  // namespace

Outcome search_together(const SearchProblem& problem, const WalkDesign& design,
                        std::span<const std::size_t> capacities, const SearchSettings& settings,
                        Placement where, Monitor& monitor, Random& random) {
  Collector collector(problem, design, settings, monitor);
  collector.start(capacities, where, random);
  return collector.run();
}

}  // namespace limbsmith::dlog
