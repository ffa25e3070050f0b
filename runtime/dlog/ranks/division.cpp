#include "dlog/ranks/division.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "cluster/crew.hpp"
#include "cluster/packing.hpp"
#include "dlog/ranks/collector.hpp"
#include "dlog/ranks/errand.hpp"
#include "dlog/walks/backend.hpp"
#include "dlog/walks/costs.hpp"
#include "dlog/walks/scheduler.hpp"

namespace limbsmith::dlog {
namespace {

/// A parcel has no checkpoints, so this is about what a crash can cost a rank.
constexpr double kMostSecondsToAParcel = 10;

class Division {
 public:
  Division(std::span<const Question> questions, const SearchSettings& settings, Placement where,
           Processors& processors, Random& random)
      : questions_(questions),
        settings_(settings),
        where_(where),
        processors_(processors),
        random_(random),
        costs_(questions[0].modulus, where.device != nullptr, processors.threads()),
        outcomes_(questions.size()) {}

  std::vector<Outcome> run() {
    // One of many is best left whole, as no rank then walks on after its collision.
    constexpr int kQuestionsToARank = 3;
    Indices all(questions_.size());
    std::iota(all.begin(), all.end(), 0);
    const double few_seconds = seconds_of(all) / crew_.size() / kQuestionsToARank;
    Indices small;
    std::map<std::size_t, int> large;  // with their ranks
    Indices own;
    for (const std::size_t index : all) {
      const double seconds = seconds_of({index});
      const bool fits_a_parcel = seconds <= kMostSecondsToAParcel;
      const int ranks = fits_a_parcel && seconds <= few_seconds ? 1 : ranks_for(index);
      if (ranks < crew_.size() && seconds / ranks > kMostSecondsToAParcel) {
        monitor_.note(
            fmt::format("with this --memory, a search of this size has work for {} of the {} ranks",
                        ranks, crew_.size()));
      }
      if (ranks > 1) {
        large[index] = ranks;
      } else {
        (fits_a_parcel ? small : own).push_back(index);
      }
    }
    if (small.size() > 1 && seconds_of(small) > settings_.least_seconds_to_a_rank) {
      share_out(small);
    } else {
      own.insert(own.end(), small.begin(), small.end());
    }
    const std::vector<Outcome> found =
        answer_here(select(own), settings_, where_, processors_, random_);
    for (std::size_t i = 0; i < own.size(); ++i) outcomes_[own[i]] = found[i];
    for (const auto& [index, ranks] : large) {
      const WalkDesign design = settled(design_for(index, ranks), settings_, random_);
      outcomes_[index] =
          search_together(questions_[index], design, std::span(capacities_).first(ranks), settings_,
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
      seconds += costs_.seconds(questions_[index].expected_steps());
    }
    return seconds;
  }

  std::vector<Question> select(const Indices& indices) const {
    std::vector<Question> chosen;
    for (const std::size_t index : indices) chosen.push_back(questions_[index]);
    return chosen;
  }

  /// The most ranks that the question keeps busy together.
  int ranks_for(std::size_t index) {
    auto ranks = static_cast<int>(
        std::min<double>(crew_.size(), seconds_of({index}) / settings_.least_seconds_to_a_rank));
    if (ranks < 2) return 1;
    if (capacities_.empty()) ask_for_capacities();
    // A group of walks keeps a CPU busy, but a card needs many.
    const auto enough = [&] {
      return where_.device == nullptr ? ranks * kWalksToAGroup : 2 * capacity_of(ranks) / 3;
    };
    while (ranks > 1 && !settings_.walks && design_for(index, ranks).walks < enough()) --ranks;
    return ranks;
  }

  std::size_t capacity_of(int ranks) const {
    return std::reduce(capacities_.begin(), capacities_.begin() + ranks);
  }

  WalkDesign design_for(std::size_t index, int ranks) const {
    return costs_.on_ranks(ranks).design(questions_[index], capacity_of(ranks), settings_.memory);
  }

  void ask_for_capacities() {
    for (int rank = 0; rank < crew_.size(); ++rank) order(rank, Errand::Kind::kCapacity, {0});
    capacities_.resize(crew_.size());
    attend([&] { return std::ranges::count(capacities_, 0) > 0; },
           [&](const cluster::Reply& reply) {
             crew_.vouch(reply.rank, [&] {
               capacities_[reply.rank] = cluster::unpack<std::size_t>(reply.body);
               if (capacities_[reply.rank] == 0) throw WrongResult("it has room for no walk");
             });
           });
  }

  /// The largest go first, and parcels shrink, so that the ranks end at about the same time.
  void share_out(Indices waiting) {
    std::sort(waiting.begin(), waiting.end(), [&](std::size_t a, std::size_t b) {
      return questions_[a].expected_steps() < questions_[b].expected_steps();
    });
    double left = seconds_of(waiting);
    std::map<int, Indices> parcels;  // by rank
    std::map<std::size_t, int> denials;
    const auto deal = [&] {
      for (int rank = 0; rank < crew_.size() && !waiting.empty(); ++rank) {
        if (parcels.contains(rank)) continue;
        Indices& parcel = parcels[rank];
        double room =
            std::min(kMostSecondsToAParcel,
                     std::max(left / 2 / crew_.size(), settings_.least_seconds_to_a_rank / 2));
        do {
          parcel.push_back(waiting.back());
          const double seconds = seconds_of({waiting.back()});
          waiting.pop_back();
          room -= seconds;
          left -= seconds;
        } while (!waiting.empty() && seconds_of({waiting.back()}) <= room);
        order(rank, Errand::Kind::kAnswer, parcel);
      }
      return !parcels.empty();
    };
    attend(deal, [&](const cluster::Reply& reply) {
      const auto parcel = parcels.extract(reply.rank);
      if (!parcel) crew_.blame(reply.rank, "a reply is out of turn");
      for (const std::size_t index : take_answers(reply, parcel.mapped()))
        denials[index] = reply.rank;
    });
    for (const auto& [index, rank] : denials) confirm_denial(index, rank);
  }

  /// Gives the questions that the rank says have no answer.
  Indices take_answers(const cluster::Reply& reply, const Indices& parcel) {
    std::vector<Outcome> found;
    crew_.vouch(reply.rank, [&] {
      found = cluster::unpack<std::vector<Outcome>>(reply.body);
      if (found.size() != parcel.size()) throw WrongResult("its answers do not fit the questions");
      for (std::size_t i = 0; i < found.size(); ++i) questions_[parcel[i]].check(found[i]);
    });
    Indices denied;
    for (std::size_t i = 0; i < found.size(); ++i) {
      outcomes_[parcel[i]] = found[i];
      if (!found[i].value) {
        denied.push_back(parcel[i]);
      } else if (settings_.state != nullptr) {
        settings_.state->save_outcome(questions_[parcel[i]], found[i]);
      }
    }
    return denied;
  }

  /// Only another search can check that there is no answer.
  void confirm_denial(std::size_t index, int rank) {
    const double steps = outcomes_[index].steps;
    outcomes_[index] = answer_here(select({index}), settings_, where_, processors_, random_)[0];
    outcomes_[index].steps += steps;
    if (outcomes_[index].value) crew_.blame(rank, "it found no answer where there is one");
  }

  void order(int rank, Errand::Kind kind, const Indices& indices) {
    crew_.order(rank, kService,
                cluster::pack(errand_for(kind, select(indices), where_, settings_, random_)));
  }

  void attend(const std::function<bool()>& busy,
              const std::function<void(const cluster::Reply&)>& take) {
    try {
      while (busy()) {
        if (const auto reply = crew_.receive(monitor_)) take(*reply);
      }
    } catch (const Error&) {
      crew_.recall(monitor_, take);
      throw;
    }
  }

  std::span<const Question> questions_;
  const SearchSettings& settings_;
  Placement where_;
  Processors& processors_;
  Random& random_;
  cluster::Crew& crew_ = *settings_.crew;
  Monitor& monitor_ = processors_.monitor();
  WalkCosts costs_;
  std::vector<std::size_t> capacities_;  // by rank, once they are needed
  std::vector<Outcome> outcomes_;
};

}  // namespace

std::vector<Outcome> answer_with_crew(std::span<const Question> questions,
                                      const SearchSettings& settings, Placement where,
                                      Processors& processors, Random& random) {
  return Division(questions, settings, where, processors, random).run();
}

}  // namespace limbsmith::dlog
