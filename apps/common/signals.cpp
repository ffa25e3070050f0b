#include "common/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace limbsmith::app {
namespace {

/// Far more than a save takes. One operation on a huge number can take longer, and cannot stop.
constexpr unsigned kGraceSeconds = 20;

std::atomic<int> deferrals = 0;
std::atomic<int> received = 0;
static_assert(std::atomic<int>::is_always_lock_free, "a signal handler uses them");

void on_stop(int signal) {
  const int earlier = received.exchange(signal);
  // A repeated SIGTERM is no impatience: `timeout` sends it to the process and to its group.
  const bool impatient = earlier == SIGINT && signal == SIGINT;
  if (impatient || (earlier == 0 && deferrals == 0)) _exit(kSignalStatus + signal);
  if (earlier == 0) alarm(kGraceSeconds);
}

void on_abort(int /*signal*/) {
  if (errno != ENOMEM) return;  // and the abort goes on
  for (const std::string_view text : std::initializer_list<std::string_view>{
           program_invocation_short_name, ": error: ", kOutOfMemory, "\n"}) {
    if (write(STDERR_FILENO, text.data(), text.size()) < 0) break;
  }
  _exit(1);
}

}  // namespace

void handle_signals() {
  std::signal(SIGINT, on_stop);
  std::signal(SIGTERM, on_stop);
  std::signal(SIGXCPU, on_stop);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, on_stop);  // unless under nohup
  std::signal(SIGALRM, [](int /*signal*/) { _exit(kSignalStatus + received); });
  std::signal(SIGABRT, on_abort);
  std::signal(SIGXFSZ, SIG_IGN);  // a file's size limit then fails a write, as a full disk does
}

DeferredSignals::DeferredSignals() { ++deferrals; }
DeferredSignals::~DeferredSignals() { --deferrals; }

int deferred_signal() { return received; }

}  // namespace limbsmith::app
