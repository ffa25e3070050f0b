#include "common/signals.hpp"

#include <atomic>

namespace limbsmith::app {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM};

std::atomic<int> received = 0;
static_assert(std::atomic<int>::is_always_lock_free, "a signal handler writes it");

}  // namespace

DeferredSignals::DeferredSignals() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { received = signal; };
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    // A second Ctrl-C is someone who will not wait; `timeout` and Slurm repeat SIGTERM at once.
    action.sa_flags = static_cast<int>(SA_RESTART | (kSignals[i] == SIGINT ? SA_RESETHAND : 0));
    sigaction(kSignals[i], &action, &earlier_[i]);
  }
}

DeferredSignals::~DeferredSignals() {
  if (received != 0) return;  // the program is on its way out, and has yet to say what it has
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &earlier_[i], nullptr);
}

int deferred_signal() { return received; }

}  // namespace limbsmith::app
