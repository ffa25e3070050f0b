#include "cryptonight/input_queue.hpp"

#include <iterator>
#include <utility>

namespace limbsmith::app {
namespace {

/// More than the batch of any card, in some 40 MiB.
constexpr std::size_t kCapacity = std::size_t{1} << 17;
constexpr std::chrono::duration<double> kPause(0.03);
constexpr double kLongestWaitSeconds = 1;

}  // namespace

void InputQueue::push(Input input) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return inputs_.size() < kCapacity; });
  if (inputs_.empty()) since_empty_ = {};
  since_push_ = {};
  inputs_.push_back(std::move(input));
}

void InputQueue::record_reading(double bytes, double bytes_left) {
  const std::scoped_lock lock(mutex_);
  status_.bytes_read += bytes;
  status_.bytes_left = bytes_left;
}

void InputQueue::close() {
  const std::scoped_lock lock(mutex_);
  status_.closed = true;
  changed_.notify_all();
}

InputQueue::Status InputQueue::poll() {
  std::unique_lock lock(mutex_);
  status_.ready = changed_.wait_for(lock, kPause, [&] { return due(); }) ? inputs_.size() : 0;
  const Status status = status_;
  status_.bytes_read = 0;
  return status;
}

std::vector<Input> InputQueue::take(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  const auto end = inputs_.begin() + static_cast<std::ptrdiff_t>(count);
  std::vector<Input> taken(std::make_move_iterator(inputs_.begin()), std::make_move_iterator(end));
  inputs_.erase(inputs_.begin(), end);
  changed_.notify_all();
  return taken;
}

bool InputQueue::due() const {
  if (status_.closed || inputs_.size() >= kCapacity) return true;
  return !inputs_.empty() &&
         (since_push_.seconds() > kPause.count() || since_empty_.seconds() > kLongestWaitSeconds);
}

}  // namespace limbsmith::app
