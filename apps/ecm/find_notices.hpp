#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <limbsmith/factor.hpp>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "input/number_reader.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::app {

/// Tells of each factor that stdout has not shown within a second, so that no crash or kill can
/// take it away. Any thread may call.
class FindNotices {
 public:
  /// `tell` is called from a thread of this object's.
  explicit FindNotices(std::function<void(const std::string&)> tell);

  /// `number` must stay until it has been withdrawn.
  void add(const InputNumber& number, const CurveFind& find);
  /// Its finds so far are about to be printed.
  void withdraw(const InputNumber& number);

 private:
  struct Notice {
    CurveFind find;
    Stopwatch age{};
  };

  void watch(const std::stop_token& stop);

  std::function<void(const std::string&)> tell_;
  std::mutex mutex_;
  std::multimap<const InputNumber*, Notice> waiting_;
  std::jthread watcher_;  // started by the first find
};

}  // namespace limbsmith::app
