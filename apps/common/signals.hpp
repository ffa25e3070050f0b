#pragma once

#include <string_view>

namespace limbsmith::app {

/// An exit status is this plus the number of the signal that ended the program.
inline constexpr int kSignalStatus = 128;

inline constexpr std::string_view kOutOfMemory =
    "out of memory; give fewer --threads or a smaller job, or raise the limit on memory";

/// From now on, SIGINT, SIGTERM, SIGHUP and SIGXCPU end the program at once, unless deferred.
/// An abort for lack of memory, which is GMP's and NTL's way, becomes an error with status 1.
void handle_signals();

/// While one exists, the first of these signals only asks the work to stop, so that it can save.
/// A second Ctrl-C still ends the program, as does work that has not stopped after some seconds.
class DeferredSignals {
 public:
  DeferredSignals();
  ~DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
};

/// The signal that asked for a stop, or 0.
int deferred_signal();

}  // namespace limbsmith::app
