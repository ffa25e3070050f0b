#include "cluster/post.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <ctime>

#include "cluster/seats.hpp"
#include "support/error.hpp"
#include "support/quantities.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::cluster {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr int kBeatsToPatience = 15;
constexpr double kShortestSleepSeconds = 2.5e-4;
constexpr double kLongestSleepSeconds = 0.01;
/// A letter waits for at most this share of the quiet time before it.
constexpr double kSleepToQuiet = 1.0 / 16;

constexpr int kNobody = -1;  // a letter to it ends the thread

bool is_last(const Letter& letter) {
  return letter.kind == Letter::Kind::kClose || letter.kind == Letter::Kind::kLeft;
}

}  // namespace

void Mailbox::put(Letter letter) {
  const std::scoped_lock lock(mutex_);
  letters_.push_back(std::move(letter));
  filled_.notify_one();
}

std::optional<Letter> Mailbox::take(double seconds) {
  std::unique_lock lock(mutex_);
  if (seconds > 0) filled_.wait_for(lock, Seconds(seconds), [&] { return !letters_.empty(); });
  if (letters_.empty()) return std::nullopt;
  Letter letter = std::move(letters_.front());
  letters_.pop_front();
  return letter;
}

Post::Post(std::unique_ptr<Transport> transport, double patience_seconds)
    : transport_(std::move(transport)),
      rank_(transport_->rank()),
      seats_(transport_->seats()),
      patience_seconds_(patience_seconds) {
  for (int peer = 0; peer < std::ssize(seats_); ++peer) {
    if ((peer == 0) != (rank_ == 0)) peers_[peer] = {};
  }
  thread_ = std::thread([this] {
    pthread_setname_np(pthread_self(), "limbsmith-post");
    try {
      run();
    } catch (const std::exception& failure) {
      broken_ = true;
      for (const auto& [peer, state] : peers_) report_lost(peer, failure.what());
    }
  });
}

void Post::send(Letter letter) {
  Mailbox& own = letter.kind < Letter::Kind::kReply ? for_helper_ : for_crew_;
  (letter.peer == rank_ ? own : outgoing_).put(std::move(letter));
}

double Post::cpu_seconds() {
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

void Post::close(bool together) {
  stop();
  if (broken_) return;
  const double most_seconds = together ? patience_seconds_ : 1;
  for (const Stopwatch waited; transport_->under_way() && waited.seconds() < most_seconds;) {
    transport_->receive();
    std::this_thread::sleep_for(Seconds(kShortestSleepSeconds));
  }
  if (together) transport_->close();
}

void Post::run() {
  Stopwatch quiet;
  Stopwatch since_beat;
  for (;;) {
    if (deliver_arrivals()) quiet = {};
    if (since_beat.seconds() >= patience_seconds_ / kBeatsToPatience) {
      since_beat = {};
      beat();
    }
    const double sleep = transport_->under_way() ? 0 : kSleepToQuiet * quiet.seconds();
    auto letter = outgoing_.take(std::clamp(sleep, kShortestSleepSeconds, kLongestSleepSeconds));
    for (; letter; letter = outgoing_.take(0)) {
      if (letter->peer == kNobody) return;
      if (letter->kind != Letter::Kind::kProgress) quiet = {};
      dispatch(std::move(*letter));
    }
  }
}

bool Post::deliver_arrivals() {
  bool any = false;
  while (auto letter = transport_->receive()) {
    Peer& peer = peers_.at(letter->peer);
    peer.silent_seconds = 0;
    if (is_last(*letter)) peer.watched = false;
    if (letter->kind == Letter::Kind::kHeartbeat) continue;
    any = any || letter->kind != Letter::Kind::kProgress;
    (rank_ == 0 ? for_crew_ : for_helper_).put(std::move(*letter));
  }
  return any;
}

void Post::dispatch(Letter letter) {
  Peer& peer = peers_.at(letter.peer);
  if (!peer.listening) return;
  peer.listening = !is_last(letter);
  transport_->send(std::move(letter));
}

/// Silence is counted in this rank's own beats, so a job that was suspended as a whole goes on.
void Post::beat() {
  for (auto& [rank, peer] : peers_) {
    dispatch({Letter::Kind::kHeartbeat, rank});
    peer.silent_seconds += patience_seconds_ / kBeatsToPatience;
    if (!peer.watched || peer.silent_seconds <= patience_seconds_) continue;
    peer.watched = false;
    report_lost(rank, "it has been silent for " + as_duration(patience_seconds_));
  }
}

void Post::report_lost(int peer, std::string cause) {
  cause = name_of(seats_, peer) + " is lost: " + cause;
  (rank_ == 0 ? for_crew_ : for_helper_).put({Letter::Kind::kLost, peer, 0, std::move(cause)});
}

void Post::stop() {
  if (!thread_.joinable()) return;
  outgoing_.put({Letter::Kind::kHeartbeat, kNobody});
  thread_.join();
}

}  // namespace limbsmith::cluster
