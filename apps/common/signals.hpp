#pragma once

#include <array>
#include <csignal>

namespace limbsmith::app {

/// While one exists, a first SIGINT or SIGTERM only asks the work to stop, so that it can save.
/// At any other time there is nothing to save, and those signals end the program at once.
class DeferredSignals {
 public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;

 private:
  std::array<struct sigaction, 2> earlier_{};
};

/// The signal that asked for a stop, or 0.
int deferred_signal();

}  // namespace limbsmith::app
