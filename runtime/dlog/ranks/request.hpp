#pragma once

// What rank 0 asks of a rank, and what comes back.

#include <vector>

#include "cluster/worker.hpp"
#include "dlog/walks/plan.hpp"
#include "dlog/walks/point_table.hpp"
#include "dlog/walks/settings.hpp"

namespace limbsmith::dlog {

inline constexpr char kService = 'd';

/// Runs requests on a rank.
cluster::Service make_service();

struct Request {
  enum class Kind {
    kCapacity,  ///< for the one problem's modulus; the reply is a count of walks
    kAnswer,    ///< the reply has each problem's outcome
    kWalk,      ///< in the one problem's search; replies are PointBatches, and updates are Acks
  };

  Kind kind = Kind::kCapacity;
  std::vector<SearchProblem> problems{};
  bool on_gpu = false;
  SearchSettings settings{};  ///< without its state and coordinator
  std::uint64_t seed = 0;

  // The rank's share of a search.
  WalkDesign design{};
  int thinning = 0;
  std::size_t walks = 0;
  std::vector<Path> stored{};
  bool checkpoints = false;  ///< are wanted
};

Request request_for(Request::Kind kind, std::vector<SearchProblem> problems, Placement where,
                    SearchSettings settings, Random& random);

/// What one launch gave.
struct PointBatch {
  double steps = 0;
  std::vector<StoredPoint> points{};
  std::vector<Path> walks{};  ///< where they are now; only for a checkpoint, and at a stop
  bool is_last = false;
};

/// Rank 0 answers each point batch with one.
struct Ack {
  int thinning = 0;                     ///< the points that it rules out need not come
  std::vector<std::uint64_t> merged{};  ///< the seeds of walks that must start again
  bool search_is_over = false;
};

void serialize(auto& archive, SearchProblem& problem) {
  archive(problem.kind, problem.modulus, problem.base, problem.target, problem.order, problem.width,
          problem.has_answer);
}

void serialize(auto& archive, Outcome& outcome) {
  archive(outcome.value, outcome.miss_chance, outcome.steps);
}

void serialize(auto& archive, Request& request) {
  archive(request.kind, request.problems, request.on_gpu, request.settings, request.seed,
          request.design, request.thinning, request.walks, request.stored, request.checkpoints);
}

void serialize(auto& archive, PointBatch& point_batch) {
  archive(point_batch.steps, point_batch.points, point_batch.walks, point_batch.is_last);
}

void serialize(auto& archive, Ack& ack) { archive(ack.thinning, ack.merged, ack.search_is_over); }

}  // namespace limbsmith::dlog
