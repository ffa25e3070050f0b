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
    Indices large;
    Indices own;
    for (const std::size_t index : all) {
      const double seconds = seconds_of({index});
      const bool fits_a_parcel = seconds <= kMostSecondsToAParcel;
      const bool together = !(fits_a_parcel && seconds <= few_seconds) && joint_design(index);
      (together ? large : fits_a_parcel ? small : own).push_back(index);
    }
    if (small.size() > 1 && seconds_of(small) > settings_.least_seconds_to_a_rank) {
      share_out(small);
    } else {
      own.insert(own.end(), small.begin(), small.end());
    }
    const std::vector<Outcome> found =
        answer_here(select(own), settings_, where_, processors_, random_);
    for (std::size_t i = 0; i < own.size(); ++i) outcomes_[own[i]] = found[i];
    for (const std::size_t index : large) {
      outcomes_[index] =
          search_together(questions_[index], settled(*joint_design(index), settings_, random_),
                          capacities_for(index), settings_, where_, monitor_, random_);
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

  /// Nothing if one rank would be about as fast.
  std::optional<WalkDesign> joint_design(std::size_t index) {
    const std::span<const std::size_t> capacities = capacities_for(index);
    if (capacities.empty()) return std::nullopt;
    const Question& question = questions_[index];
    const WalkDesign joint =
        costs_.on_ranks(static_cast<int>(capacities.size()))
            .design(question, std::reduce(capacities.begin(), capacities.end()), settings_.memory);
    // A group of walks keeps a CPU busy, but a card needs many.
    const std::size_t alone = where_.device == nullptr
                                  ? kWalksToAGroup
                                  : costs_.design(question, capacities[0], settings_.memory).walks;
    return 2 * joint.walks >= 3 * alone ? std::optional(joint) : std::nullopt;
  }

  /// The walks that fill each of the ranks that the question has work for, if those are several.
  std::span<const std::size_t> capacities_for(std::size_t index) {
    const double ranks =
        std::min<double>(crew_.size(), seconds_of({index}) / settings_.least_seconds_to_a_rank);
    if (ranks < 2) return {};
    if (capacities_.empty()) ask_for_capacities();
    return std::span(capacities_).first(static_cast<std::size_t>(ranks));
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
        settings_.state->save_outcome(questions_[parcel[i]].key(), found[i]);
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
