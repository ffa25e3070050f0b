#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "cluster/transport.hpp"

namespace limbsmith::cluster {

/// A rank that has sent no heartbeat for this long is lost.
inline constexpr double kPatienceSeconds = 30;

/// Letters that wait for one thread.
class Mailbox {
 public:
  void put(Letter letter);
  /// Waits that long at most.
  std::optional<Letter> take(double seconds);

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<Letter> letters_;
};

/// Carries a rank's letters in a thread of its own, so that they move while the rank works. MPI
/// waits by spinning, so this thread polls and sleeps instead. It also exchanges heartbeats.
class Post {
 public:
  Post(std::unique_ptr<Transport> transport, double patience_seconds);
  ~Post() { stop(); }
  Post(const Post&) = delete;
  Post& operator=(const Post&) = delete;

  std::span<const Seat> seats() const { return seats_; }

  /// From any thread. Rank 0 may write to itself.
  void send(Letter letter);

  Mailbox& for_crew() { return for_crew_; }
  Mailbox& for_helper() { return for_helper_; }

  /// The CPU time of its thread and of the calling one.
  double cpu_seconds();

  /// Sends what is left. `together` says that all ranks close now, as MPI needs for a clean end.
  void close(bool together);

 private:
  struct Peer {
    double silent_seconds = 0;
    bool watched = true;    // until its last letter
    bool listening = true;  // until ours
  };

  void run();
  /// Returns whether there was any letter but a heartbeat.
  bool deliver_arrivals();
  void dispatch(Letter letter);
  void beat();
  void report_lost(int peer, std::string cause);
  void stop();

  std::unique_ptr<Transport> transport_;
  int rank_;
  std::span<const Seat> seats_;
  double patience_seconds_;
  std::map<int, Peer> peers_;
  Mailbox outgoing_;
  Mailbox for_crew_;
  Mailbox for_helper_;
  bool broken_ = false;
  std::thread thread_;
};

}  // namespace limbsmith::cluster
