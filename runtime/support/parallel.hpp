#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace limbsmith {

/// The cores that this process may use.
int available_cores();

/// Calls task(0) to task(count - 1) on up to `threads` threads, the caller's among them.
/// After an exception no new task starts, and the exception reaches the caller.
void parallel_for(int threads, std::size_t count, const std::function<void(std::size_t)>& task);

constexpr std::size_t divide_up(std::size_t total, std::size_t part) {
  return (total + part - 1) / part;
}

/// As parallel_for, for tasks so short that a thread should take `portion` of them at a time.
template <class Task>
void parallel_in_portions(int threads, std::size_t count, std::size_t portion, Task task) {
  parallel_for(threads, divide_up(count, portion), [&](std::size_t index) {
    const std::size_t end = std::min(count, (index + 1) * portion);
    for (std::size_t at = index * portion; at < end; ++at) task(at);
  });
}

}  // namespace limbsmith
