#pragma once

// What rank 0 asks of a rank, and what comes back.

#include <optional>
#include <vector>

#include "cluster/helper.hpp"
#include "ecm/stages/batch_run.hpp"

namespace limbsmith::ecm {

inline constexpr char kService = 'e';

/// Runs errands on a rank.
cluster::Service make_service();

struct Errand {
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

struct Dispatch {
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

void carry(auto& archive, CurveName& curve) { archive(curve.param, curve.sigma); }
void carry(auto& archive, Residue& residue) { archive(residue.curve, residue.x, residue.z); }
void carry(auto& archive, Column& column) { archive(column.width, column.words); }
void carry(auto& archive, Snapshot& snapshot) { archive(snapshot.position, snapshot.cells); }

void carry(auto& archive, Job& job) {
  archive(job.n, job.saved, job.on_gpu, job.bounds, job.first_curve, job.curves);
}

void carry(auto& archive, Errand& errand) {
  archive(errand.kind, errand.plan, errand.jobs, errand.snapshot, errand.checkpoints);
}

void carry(auto& archive, Dispatch& dispatch) {
  archive(dispatch.kind, dispatch.size, dispatch.snapshot, dispatch.products, dispatch.seconds);
}

}  // namespace limbsmith::ecm
