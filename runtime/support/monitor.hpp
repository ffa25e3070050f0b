#pragma once

#include <string>
#include <string_view>

#include "support/error.hpp"

namespace limbsmith {

/// The monitor asked for a stop. Finished work has been handed over by then.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

/// How long work reports to whoever started it. Any thread may call; the defaults do nothing.
class Monitor {
 public:
  virtual ~Monitor() = default;

  /// Something that the user may like to know, such as which back end runs and why.
  virtual void note(std::string_view /*message*/) {}
  /// Something that even a user who wants no notes must hear.
  virtual void warn(std::string_view message) { note(message); }

  /// Starts a task that is expected to take `total` steps.
  virtual void begin(std::string_view /*task*/, double /*total*/, std::string_view /*unit*/) {}

  /// Counts finished steps, and throws Interrupted if the work is to stop.
  void advance(double steps) {
    count(steps);
    if (stop_requested()) throw Interrupted();
  }

 protected:
  virtual void count(double /*steps*/) {}
  virtual bool stop_requested() { return false; }
};

}  // namespace limbsmith
