#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cryptonight/keccak.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::app {

/// An absorbed input, or the reason why there is none.
struct Input {
  std::string file;
  std::size_t line = 0;  ///< 0 for a whole file
  std::optional<cryptonight::State> state;
  std::string failure;
  bool is_empty_line = false;
};

/// Carries inputs in order from the thread that reads to the one that hashes.
class InputQueue {
 public:
  struct Status {
    std::size_t ready = 0;  ///< 0 while it pays to wait for more
    bool closed = false;
    double bytes_read = 0;  ///< since the last status
    double bytes_left = 0;  ///< in the file being read, if known
  };

  /// Waits while the queue is full.
  void push(Input input);
  void record_reading(double bytes, double bytes_left);
  void close();

  /// Waits a moment at most. Inputs are ready once the queue is full or closed, the reader pauses,
  /// or they have waited long enough: so a file gives full batches, and a terminal prompt answers.
  Status poll();
  /// The oldest inputs. `count` must not exceed those ready.
  std::vector<Input> take(std::size_t count);

 private:
  bool due() const;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Input> inputs_;
  Status status_;
  Stopwatch since_empty_;
  Stopwatch since_push_;
};

}  // namespace limbsmith::app
