#pragma once

#include <limits>
#include <optional>

#include "support/monitor.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::app {

inline constexpr std::string_view kTimeLimitMessage = "stopped at the time limit";

/// Throws Error unless `text` is a positive number.
double parse_seconds(std::string_view text);

/// Passes everything on to another monitor, and also stops the work once its time is up.
class Deadline final : public Monitor {
 public:
  Deadline(Monitor& monitor, std::optional<double> seconds)
      : monitor_(monitor), seconds_(seconds.value_or(std::numeric_limits<double>::infinity())) {}

  void note(std::string_view message) override { monitor_.note(message); }
  void warn(std::string_view message) override { monitor_.warn(message); }
  void begin(std::string_view task, double total, std::string_view unit) override {
    monitor_.begin(task, total, unit);
  }

 private:
  void count(double steps) override { monitor_.advance(steps); }
  bool stop_requested() override { return stopwatch_.seconds() >= seconds_; }

  Monitor& monitor_;
  double seconds_;
  Stopwatch stopwatch_;
};

}  // namespace limbsmith::app
