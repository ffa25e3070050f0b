#include "cluster/message_pump.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <ctime>

#include "cluster/rank_layout.hpp"
#include "support/error.hpp"
#include "support/quantities.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::cluster {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr int kBeatsToATimeout = 15;
constexpr double kShortestSleepSeconds = 2.5e-4;
constexpr double kLongestSleepSeconds = 0.01;
/// A message waits for at most this share of the quiet time before it.
constexpr double kSleepToQuiet = 1.0 / 16;

constexpr int kNobody = -1;  // a message to it ends the thread

bool is_last(const Message& message) {
  return message.kind == Message::Kind::kClose || message.kind == Message::Kind::kLeft;
}

}  // namespace

void Mailbox::put(Message message) {
  const std::scoped_lock lock(mutex_);
  messages_.push_back(std::move(message));
  filled_.notify_one();
}

std::optional<Message> Mailbox::take(double seconds) {
  std::unique_lock lock(mutex_);
  if (seconds > 0) filled_.wait_for(lock, Seconds(seconds), [&] { return !messages_.empty(); });
  if (messages_.empty()) return std::nullopt;
  Message message = std::move(messages_.front());
  messages_.pop_front();
  return message;
}

MessagePump::MessagePump(std::unique_ptr<Transport> transport, double timeout_seconds)
    : transport_(std::move(transport)),
      rank_(transport_->rank()),
      rank_infos_(transport_->rank_infos()),
      timeout_seconds_(timeout_seconds) {
  for (int peer = 0; peer < std::ssize(rank_infos_); ++peer) {
    if ((peer == 0) != (rank_ == 0)) peers_[peer] = {};
  }
  thread_ = std::thread([this] {
    pthread_setname_np(pthread_self(), "limbsmith-pump");
    try {
      run();
    } catch (const std::exception& failure) {
      broken_ = true;
      for (const auto& [peer, state] : peers_) report_lost(peer, failure.what());
    }
  });
}

void MessagePump::send(Message message) {
  Mailbox& own = message.kind < Message::Kind::kReply ? for_worker_ : for_coordinator_;
  (message.peer == rank_ ? own : outgoing_).put(std::move(message));
}

double MessagePump::cpu_seconds() {
  double seconds = 0;
  for (const pthread_t thread : {thread_.native_handle(), pthread_self()}) {
    clockid_t clock = 0;
    timespec time{};
    if (pthread_getcpuclockid(thread, &clock) != 0 || clock_gettime(clock, &time) != 0) {
      throw Error("cannot read a thread's CPU time");
    }
    seconds += static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }
  return seconds;
}

void MessagePump::close(bool together) {
  stop();
  if (broken_) return;
  const double most_seconds = together ? timeout_seconds_ : 1;
  for (const Stopwatch waited; transport_->under_way() && waited.seconds() < most_seconds;) {
    transport_->receive();
    std::this_thread::sleep_for(Seconds(kShortestSleepSeconds));
  }
  if (together) transport_->close();
}

void MessagePump::run() {
  Stopwatch quiet;
  Stopwatch since_beat;
  for (;;) {
    if (deliver_arrivals()) quiet = {};
    if (since_beat.seconds() >= timeout_seconds_ / kBeatsToATimeout) {
      since_beat = {};
      beat();
    }
    const double sleep = transport_->under_way() ? 0 : kSleepToQuiet * quiet.seconds();
    auto message = outgoing_.take(std::clamp(sleep, kShortestSleepSeconds, kLongestSleepSeconds));
    for (; message; message = outgoing_.take(0)) {
      if (message->peer == kNobody) return;
      if (message->kind != Message::Kind::kProgress) quiet = {};
      dispatch(std::move(*message));
    }
  }
}

bool MessagePump::deliver_arrivals() {
  bool any = false;
  while (auto message = transport_->receive()) {
    Peer& peer = peers_.at(message->peer);
    peer.silent_seconds = 0;
    if (is_last(*message)) peer.watched = false;
    if (message->kind == Message::Kind::kHeartbeat) continue;
    any = any || message->kind != Message::Kind::kProgress;
    (rank_ == 0 ? for_coordinator_ : for_worker_).put(std::move(*message));
  }
  return any;
}

void MessagePump::dispatch(Message message) {
  Peer& peer = peers_.at(message.peer);
  if (!peer.listening) return;
  peer.listening = !is_last(message);
  transport_->send(std::move(message));
}

/// Silence is counted in this rank's own beats, so a job that was suspended as a whole goes on.
void MessagePump::beat() {
  for (auto& [rank, peer] : peers_) {
    dispatch({Message::Kind::kHeartbeat, rank});
    peer.silent_seconds += timeout_seconds_ / kBeatsToATimeout;
    if (!peer.watched || peer.silent_seconds <= timeout_seconds_) continue;
    peer.watched = false;
    report_lost(rank, "it has been silent for " + as_duration(timeout_seconds_));
  }
}

void MessagePump::report_lost(int peer, std::string cause) {
  cause = name_of(rank_infos_, peer) + " is lost: " + cause;
  (rank_ == 0 ? for_coordinator_ : for_worker_)
      .put({Message::Kind::kLost, peer, 0, std::move(cause)});
}

void MessagePump::stop() {
  if (!thread_.joinable()) return;
  outgoing_.put({Message::Kind::kHeartbeat, kNobody});
  thread_.join();
}

}  // namespace limbsmith::cluster
