#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "support/error.hpp"

namespace limbsmith {

/// A child process ended before it had answered.
class ChildLost : public Error {
 public:
  using Error::Error;
};

/// Work for forked children, for code that is not thread safe or cannot be interrupted.
struct ChildWork {
  /// Runs in a child, and answers with one line of text. It sees the parent's memory as it was.
  std::function<std::string(std::size_t index)> task;
  /// These two run in the calling thread. If either throws, the children are killed.
  std::function<void(std::size_t index, std::string_view answer)> on_answer;
  std::function<void()> while_waiting;  ///< at least ten times a second
};

/// Does tasks 0 to `count` - 1 in up to `processes` children, none of which outlives the call or
/// the parent. Throws Error, which begins with `name`, if a child dies.
void run_in_children(std::string_view name, int processes, std::size_t count,
                     const ChildWork& work);

}  // namespace limbsmith
