#pragma once

namespace limbsmith::app {

/// An exit status is this plus the number of the signal that ended the program.
inline constexpr int kSignalStatus = 128;

/// From now on, SIGINT, SIGTERM, SIGHUP and SIGXCPU end the program at once, unless deferred.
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
