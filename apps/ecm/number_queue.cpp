#include "ecm/number_queue.hpp"

#include <condition_variable>
#include <mutex>

#include "common/input_file.hpp"
#include "ecm/files/save_line.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::app {
namespace {

using Deliver = std::function<void(InputItem)>;

/// Roughly its memory, in small numbers.
std::size_t weight_of(const InputItem& item) {
  constexpr std::size_t kLimbsOfASmallNumber = 32;
  return (1 + item.saved.size()) * (1 + item.number.value.size() / kLimbsOfASmallNumber);
}

/// Calls `use` on each item, and delivers the failure of each bad line.
template <class Reader>
void read_all(Reader reader, const Deliver& deliver, const auto& use) {
  for (;;) {
    try {
      auto item = reader.next();
      if (!item) return;
      use(std::move(*item));
    } catch (const BadLine& error) {
      deliver({.failure = error.what()});
    }
  }
}

void read_numbers(std::istream& input, const Deliver& deliver) {
  read_all(NumberReader(input), deliver, [&](InputNumber number) { deliver({std::move(number)}); });
}

/// Adjacent lines of one number and one B1 make one item.
void read_save_lines(std::istream& input, std::optional<std::uint64_t> b1_done,
                     const Deliver& deliver) {
  constexpr std::size_t kMostCurvesToAnItem = 1 << 19;
  InputItem item;
  read_all(ecm::SaveLineReader(input), deliver, [&](ecm::SaveLine line) {
    const std::uint64_t b1 = b1_done.value_or(line.b1);
    if (line.number.value != item.number.value || b1 != item.saved_b1 ||
        item.saved.size() == kMostCurvesToAnItem) {
      if (!item.saved.empty()) deliver(std::move(item));
      item = {.number = line.number, .saved_b1 = b1};
    }
    item.saved.push_back(std::move(line.residue));
  });
  if (!item.saved.empty()) deliver(std::move(item));
}

}  // namespace

class NumberQueue::Queue {
 public:
  explicit Queue(std::size_t capacity) : capacity_(capacity) {}

  /// Waits until there is room.
  void push(InputItem item) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return weight_ < capacity_; });
    if (items_.empty()) since_empty_ = {};
    since_push_ = {};
    weight_ += weight_of(item);
    items_.push_back(std::move(item));
    if (weight_ >= capacity_) changed_.notify_all();
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  bool closed() {
    const std::scoped_lock lock(mutex_);
    return closed_;
  }

  std::vector<InputItem> take(std::size_t capacity, bool patient, Monitor& monitor) {
    std::unique_lock lock(mutex_);
    capacity_ = capacity;
    changed_.notify_all();
    while (!closed_ && weight_ < capacity_ && (patient || !has_paused())) {
      if (changed_.wait_for(lock, kPause) == std::cv_status::timeout) monitor.advance(0);
    }
    weight_ = 0;
    changed_.notify_all();
    return std::exchange(items_, {});
  }

 private:
  static constexpr std::chrono::duration<double> kPause{0.03};
  static constexpr double kLongestWaitSeconds = 1;

  bool has_paused() const {
    return !items_.empty() &&
           (since_push_.seconds() > kPause.count() || since_empty_.seconds() > kLongestWaitSeconds);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<InputItem> items_;
  std::size_t weight_ = 0;
  std::size_t capacity_;
  bool closed_ = false;
  Stopwatch since_empty_;
  Stopwatch since_push_;
};

NumberQueue::NumberQueue(const EcmOptions& options, std::size_t count)
    : queue_(std::make_shared<Queue>(count)), patient_(!options.run.state_file().empty()) {
  reader_ = std::thread([queue = queue_, input = open_input(options.input), resume = options.resume,
                         b1_done = options.b1_done] {
    const Deliver deliver = [&](InputItem item) { queue->push(std::move(item)); };
    try {
      resume ? read_save_lines(*input, b1_done, deliver) : read_numbers(*input, deliver);
    } catch (const std::exception& error) {
      deliver({.failure = error.what()});
    }
    queue->close();
  });
}

/// A reader that still waits for input cannot be stopped, and ends with the program.
NumberQueue::~NumberQueue() { queue_->closed() ? reader_.join() : reader_.detach(); }

std::vector<InputItem> NumberQueue::take(std::size_t count, Monitor& monitor) {
  return queue_->take(count, patient_, monitor);
}

}  // namespace limbsmith::app
