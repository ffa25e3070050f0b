#pragma once

// Rank 0's checks of what other ranks have computed. Each throws WrongResult.

#include <atomic>
#include <future>
#include <mutex>

#include "ecm/stages/batch_run.hpp"

namespace limbsmith::ecm {

void check_shape(const Column& column, const Batch& batch);

/// A ladder holds [k]P and [k + 1]P, and any wrong step leaves two points whose difference is not
/// P, for good. This tests that difference, on at most `most_curves` adjacent curves from a random
/// one on, for about 20 products each.
void check_ladders(const Batch& batch, const Snapshot& snapshot, std::size_t most_curves,
                   int threads, Random& random);

/// Runs stage 1 of one of a batch's curves again, in the background, which also checks k.
class Audit {
 public:
  /// Audits take turns at it.
  struct Workspace {
    std::mutex mutex;
    ScalarPieces pieces;
  };

  Audit(const Batch& batch, Workspace& workspace, Random& random);
  ~Audit() { abandoned_ = true; }
  Audit(const Audit&) = delete;
  Audit& operator=(const Audit&) = delete;

  bool ready() const;
  /// Once, when it is ready.
  void compare(const BatchOutput& output);

 private:
  BatchOutput recompute(Workspace& workspace);

  std::size_t row_;
  Job job_;
  std::atomic<bool> abandoned_ = false;
  std::future<BatchOutput> expected_;
};

}  // namespace limbsmith::ecm
