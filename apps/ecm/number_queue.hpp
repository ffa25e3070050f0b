#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "ecm/job.hpp"
#include "ecm/options.hpp"
#include "input/number_reader.hpp"
#include "support/monitor.hpp"

namespace limbsmith::app {

/// A number from the input, with the curves to resume on it, or else what was wrong with a line.
struct InputItem {
  InputNumber number{};
  std::vector<ecm::Residue> saved{};
  std::uint64_t saved_b1 = 0;
  std::string failure{};
};

/// Reads the input in a thread of its own, a bounded way ahead of the work.
class NumberQueue {
 public:
  /// Begins to read for a first take() of `count`. Throws Error if the input cannot be opened.
  NumberQueue(const EcmOptions& options, std::size_t count);
  ~NumberQueue();
  NumberQueue(const NumberQueue&) = delete;
  NumberQueue& operator=(const NumberQueue&) = delete;

  /// The next items: about `count` of a usual size, or fewer if the input pauses, so that a
  /// terminal gets prompt answers. With a named state, pauses do not count, since every run must
  /// cut the input alike. Empty at the end. `monitor` may end the wait, with Interrupted.
  std::vector<InputItem> take(std::size_t count, Monitor& monitor);

 private:
  class Queue;

  std::shared_ptr<Queue> queue_;
  bool patient_;
  std::thread reader_;
};

}  // namespace limbsmith::app
