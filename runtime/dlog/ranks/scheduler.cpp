#include "dlog/ranks/scheduler.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "cluster/coordinator.hpp"
#include "cluster/packing.hpp"
#include "dlog/ranks/collector.hpp"
#include "dlog/ranks/request.hpp"
#include "dlog/walks/backend.hpp"
#include "dlog/walks/costs.hpp"
#include "dlog/walks/scheduler.hpp"

namespace limbsmith::dlog {
namespace {

/// A bundle has no checkpoints, so this is about what a crash can cost a rank.
constexpr double kMostSecondsToABundle = 10;

class RankScheduler {
 public:
  RankScheduler(std::span<const SearchProblem> problems, const SearchSettings& settings,
                Placement where, DeviceSelector& devices, Random& random)
      : problems_(problems),
        settings_(settings),
        where_(where),
        devices_(devices),
        random_(random),
        costs_(problems[0].modulus, where.on_gpu(), devices.threads()),
        outcomes_(problems.size()) {}

  std::vector<Outcome> run() {
    // One of many is best left whole, as no rank then walks on after its collision.
    constexpr int kProblemsToARank = 3;
    Indices all(problems_.size());
    std::iota(all.begin(), all.end(), 0);
    const double few_seconds = seconds_of(all) / coordinator_.size() / kProblemsToARank;
    Indices small;
    std::map<std::size_t, int> large;  // with their ranks
    Indices own;
    for (const std::size_t index : all) {
      const double seconds = seconds_of({index});
      const bool fits_a_bundle = seconds <= kMostSecondsToABundle;
      const int ranks = fits_a_bundle && seconds <= few_seconds ? 1 : ranks_for(index);
      if (ranks < coordinator_.size() && seconds / ranks > kMostSecondsToABundle) {
        monitor_.note(
            fmt::format("with this --memory, a search of this size has work for {} of the {} ranks",
                        ranks, coordinator_.size()));
      }
      if (ranks > 1) {
        large[index] = ranks;
      } else {
        (fits_a_bundle ? small : own).push_back(index);
      }
    }
    if (small.size() > 1 && seconds_of(small) > settings_.least_seconds_to_a_rank) {
      share_out(small);
    } else {
      own.insert(own.end(), small.begin(), small.end());
    }
    const std::vector<Outcome> found =
        answer_here(select(own), settings_, where_, devices_, random_);
    for (std::size_t i = 0; i < own.size(); ++i) outcomes_[own[i]] = found[i];
    for (const auto& [index, ranks] : large) {
      const WalkDesign design = settled(design_for(index, ranks), settings_, random_);
      outcomes_[index] =
          search_together(problems_[index], design, std::span(capacities_).first(ranks), settings_,
                          where_, monitor_, random_);
    }
    return outcomes_;
  }

 private:
  using Indices = std::vector<std::size_t>;

  /// On one rank.
  double seconds_of(const Indices& indices) const {
    double seconds = 0;
    for (const std::size_t index : indices) {
      seconds += costs_.seconds(problems_[index].expected_steps());
    }
    return seconds;
  }

  std::vector<SearchProblem> select(const Indices& indices) const {
    std::vector<SearchProblem> chosen;
    for (const std::size_t index : indices) chosen.push_back(problems_[index]);
    return chosen;
  }

  /// The most ranks that the problem keeps busy together.
  int ranks_for(std::size_t index) {
    auto ranks = static_cast<int>(std::min<double>(
        coordinator_.size(), seconds_of({index}) / settings_.least_seconds_to_a_rank));
    if (ranks < 2) return 1;
    if (capacities_.empty()) ask_for_capacities();
    // A group of walks keeps a CPU busy, but a card needs many.
    const auto enough = [&] {
      return !where_.on_gpu() ? ranks * kWalksToAGroup : 2 * capacity_of(ranks) / 3;
    };
    while (ranks > 1 && !settings_.walks && design_for(index, ranks).walks < enough()) --ranks;
    return ranks;
  }

  std::size_t capacity_of(int ranks) const {
    return std::reduce(capacities_.begin(), capacities_.begin() + ranks);
  }

  WalkDesign design_for(std::size_t index, int ranks) const {
    return costs_.on_ranks(ranks).design(problems_[index], capacity_of(ranks), settings_.memory);
  }

  void ask_for_capacities() {
    for (int rank = 0; rank < coordinator_.size(); ++rank)
      start_task(rank, Request::Kind::kCapacity, {0});
    capacities_.resize(coordinator_.size());
    receive_replies([&] { return std::ranges::count(capacities_, 0) > 0; },
                    [&](const cluster::Reply& reply) {
                      coordinator_.check_rank(reply.rank, [&] {
                        capacities_[reply.rank] = cluster::unpack<std::size_t>(reply.body);
                        if (capacities_[reply.rank] == 0)
                          throw WrongResult("it has room for no walk");
                      });
                    });
  }

  /// The largest go first, and bundles shrink, so that the ranks end at about the same time.
  void share_out(Indices waiting) {
    std::sort(waiting.begin(), waiting.end(), [&](std::size_t a, std::size_t b) {
      return problems_[a].expected_steps() < problems_[b].expected_steps();
    });
    double left = seconds_of(waiting);
    std::map<int, Indices> bundles;  // by rank
    std::map<std::size_t, int> denials;
    const auto assign = [&] {
      for (int rank = 0; rank < coordinator_.size() && !waiting.empty(); ++rank) {
        if (bundles.contains(rank)) continue;
        Indices& bundle = bundles[rank];
        double room = std::min(
            kMostSecondsToABundle,
            std::max(left / 2 / coordinator_.size(), settings_.least_seconds_to_a_rank / 2));
        do {
          bundle.push_back(waiting.back());
          const double seconds = seconds_of({waiting.back()});
          waiting.pop_back();
          room -= seconds;
          left -= seconds;
        } while (!waiting.empty() && seconds_of({waiting.back()}) <= room);
        start_task(rank, Request::Kind::kAnswer, bundle);
      }
      return !bundles.empty();
    };
    receive_replies(assign, [&](const cluster::Reply& reply) {
      const auto bundle = bundles.extract(reply.rank);
      if (!bundle) coordinator_.reject(reply.rank, "a reply is out of turn");
      for (const std::size_t index : take_answers(reply, bundle.mapped()))
        denials[index] = reply.rank;
    });
    for (const auto& [index, rank] : denials) confirm_denial(index, rank);
  }

  /// Gives the problems that the rank says have no answer.
  Indices take_answers(const cluster::Reply& reply, const Indices& bundle) {
    std::vector<Outcome> found;
    coordinator_.check_rank(reply.rank, [&] {
      found = cluster::unpack<std::vector<Outcome>>(reply.body);
      if (found.size() != bundle.size()) throw WrongResult("its answers do not fit the problems");
      for (std::size_t i = 0; i < found.size(); ++i) problems_[bundle[i]].check(found[i]);
    });
    Indices denied;
    for (std::size_t i = 0; i < found.size(); ++i) {
      outcomes_[bundle[i]] = found[i];
      if (!found[i].value) {
        denied.push_back(bundle[i]);
      } else if (settings_.state != nullptr) {
        settings_.state->save_outcome(problems_[bundle[i]], found[i]);
      }
    }
    return denied;
  }

  /// Only another search can check that there is no answer.
  void confirm_denial(std::size_t index, int rank) {
    const double steps = outcomes_[index].steps;
    outcomes_[index] = answer_here(select({index}), settings_, where_, devices_, random_)[0];
    outcomes_[index].steps += steps;
    if (outcomes_[index].value) coordinator_.reject(rank, "it found no answer where there is one");
  }

  void start_task(int rank, Request::Kind kind, const Indices& indices) {
    coordinator_.start_task(
        rank, kService,
        cluster::pack(request_for(kind, select(indices), where_, settings_, random_)));
  }

  void receive_replies(const std::function<bool()>& busy,
                       const std::function<void(const cluster::Reply&)>& take) {
    try {
      while (busy()) {
        if (const auto reply = coordinator_.receive(monitor_)) take(*reply);
      }
    } catch (const Error&) {
      coordinator_.stop_all(monitor_, take);
      throw;
    }
  }

  std::span<const SearchProblem> problems_;
  const SearchSettings& settings_;
  Placement where_;
  DeviceSelector& devices_;
  Random& random_;
  cluster::Coordinator& coordinator_ = *settings_.coordinator;
  Monitor& monitor_ = devices_.monitor();
  WalkCosts costs_;
  std::vector<std::size_t> capacities_;  // by rank, once they are needed
  std::vector<Outcome> outcomes_;
};

}  // namespace

std::vector<Outcome> answer_with_coordinator(std::span<const SearchProblem> problems,
                                             const SearchSettings& settings, Placement where,
                                             DeviceSelector& devices, Random& random) {
  return RankScheduler(problems, settings, where, devices, random).run();
}

}  // namespace limbsmith::dlog
