#pragma once

// What rank 0 asks of a rank, and what comes back.

#include <vector>

#include "cluster/helper.hpp"
#include "dlog/walks/plan.hpp"
#include "dlog/walks/point_table.hpp"
#include "dlog/walks/settings.hpp"

namespace limbsmith::dlog {

inline constexpr char kService = 'd';

/// Runs errands on a rank.
cluster::Service make_service();

struct Errand {
  enum class Kind {
    kCapacity,  ///< for the one question's modulus; the reply is a count of walks
    kAnswer,    ///< the reply has each question's outcome
    kWalk,      ///< in the one question's search; replies are sightings, and remarks receipts
  };

  Kind kind = Kind::kCapacity;
  std::vector<Question> questions{};
  bool on_gpu = false;
  SearchSettings settings{};  ///< without its state and crew
  std::uint64_t seed = 0;

  // The rank's share of a search.
  WalkDesign design{};
  int thinning = 0;
  std::size_t walks = 0;
  std::vector<Path> stored{};
  bool checkpoints = false;  ///< are wanted
};

Errand errand_for(Errand::Kind kind, std::vector<Question> questions, Placement where,
                  SearchSettings settings, Random& random);

/// What one launch gave.
struct Sighting {
  double steps = 0;
  std::vector<StoredPoint> points{};
  std::vector<Path> walks{};  ///< where they are now; only for a checkpoint, and at a stop
  bool is_last = false;
};

/// Rank 0 answers each sighting with one.
struct Receipt {
  int thinning = 0;                     ///< the points that it rules out need not come
  std::vector<std::uint64_t> merged{};  ///< the seeds of walks that must start again
  bool search_is_over = false;
};

void carry(auto& archive, Question& question) {
  archive(question.kind, question.modulus, question.base, question.target, question.order,
          question.width, question.has_answer);
}

void carry(auto& archive, Outcome& outcome) {
  archive(outcome.value, outcome.miss_chance, outcome.steps);
}

void carry(auto& archive, Errand& errand) {
  archive(errand.kind, errand.questions, errand.on_gpu, errand.settings, errand.seed, errand.design,
          errand.thinning, errand.walks, errand.stored, errand.checkpoints);
}

void carry(auto& archive, Sighting& sighting) {
  archive(sighting.steps, sighting.points, sighting.walks, sighting.is_last);
}

void carry(auto& archive, Receipt& receipt) {
  archive(receipt.thinning, receipt.merged, receipt.search_is_over);
}

}  // namespace limbsmith::dlog
