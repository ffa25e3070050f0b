#pragma once

// What rank 0 asks of a rank, and what comes back.

#include <optional>
#include <vector>

#include "cluster/worker.hpp"
#include "ecm/stages/batch_run.hpp"

namespace limbsmith::ecm {

inline constexpr char kService = 'e';

/// Runs requests on a rank.
cluster::Service make_service();

struct Request {
  enum class Kind {
    kRun,
    kSize,       ///< of a batch that begins with the one job
    kMixedSize,  ///< of one that has several numbers
  };

  Kind kind = Kind::kRun;
  Plan plan{};
  std::vector<Job> jobs{};  ///< excerpts, of which every curve runs
  std::optional<Snapshot> snapshot{};
  bool checkpoints = false;  ///< are wanted
};

struct Response {
  enum class Kind {
    kSize,
    kCheckpoint,  ///< a snapshot for the state
    kSnapshot,    ///< at the end of stage 1, and at a stop
    kCutShort,    ///< what stage 2 had found at a stop
    kEnd,         ///< what stage 2 has found
  };

  Kind kind = Kind::kEnd;
  std::size_t size = 0;
  std::optional<Snapshot> snapshot{};
  std::optional<Column> products{};
  std::array<double, 2> seconds{};
};

/// A job that has just the group's curves, modulo its n, and refers to nothing else.
Job excerpt(const Group& group);
/// All curves of the excerpts.
Batch batch_of(std::span<Job> excerpts);

void serialize(auto& archive, CurveName& curve) { archive(curve.param, curve.sigma); }
void serialize(auto& archive, Residue& residue) { archive(residue.curve, residue.x, residue.z); }
void serialize(auto& archive, Column& column) { archive(column.width, column.words); }
void serialize(auto& archive, Snapshot& snapshot) { archive(snapshot.position, snapshot.cells); }

void serialize(auto& archive, Job& job) {
  archive(job.n, job.saved, job.on_gpu, job.bounds, job.first_curve, job.curves);
}

void serialize(auto& archive, Request& request) {
  archive(request.kind, request.plan, request.jobs, request.snapshot, request.checkpoints);
}

void serialize(auto& archive, Response& response) {
  archive(response.kind, response.size, response.snapshot, response.products, response.seconds);
}

}  // namespace limbsmith::ecm
