#pragma once

#include <optional>
#include <stop_token>
#include <utility>

#include "support/monitor.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith {

/// Passes everything on to another monitor, and also stops the work at a limit.
class Deadline final : public Monitor {
 public:
  struct Limit {
    std::optional<double> seconds{};
    std::stop_token stop{};
    Stopwatch since{};
  };

  Deadline(Monitor& monitor, Limit limit) : monitor_(monitor), limit_(std::move(limit)) {}

  /// Not while work is running.
  void set(Limit limit) { limit_ = std::move(limit); }

  void note(std::string_view message) override { monitor_.note(message); }
  void warn(std::string_view message) override { monitor_.warn(message); }
  void begin(std::string_view task, double total, std::string_view unit) override {
    monitor_.begin(task, total, unit);
  }

 private:
  void count(double steps) override { monitor_.advance(steps); }
  bool stop_requested() override {
    return limit_.stop.stop_requested() ||
           (limit_.seconds && limit_.since.seconds() >= *limit_.seconds);
  }

  Monitor& monitor_;
  Limit limit_;
};

}  // namespace limbsmith
