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
inline constexpr double kTimeoutSeconds = 30;

/// Messages that wait for one thread.
class Mailbox {
 public:
  void put(Message message);
  /// Waits that long at most.
  std::optional<Message> take(double seconds);

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<Message> messages_;
};

/// Carries a rank's messages in a thread of its own, so that they move while the rank works. MPI
/// waits by spinning, so this thread polls and sleeps instead. It also exchanges heartbeats.
class MessagePump {
 public:
  MessagePump(std::unique_ptr<Transport> transport, double timeout_seconds);
  ~MessagePump() { stop(); }
  MessagePump(const MessagePump&) = delete;
  MessagePump& operator=(const MessagePump&) = delete;

  std::span<const RankInfo> rank_infos() const { return rank_infos_; }

  /// From any thread. Rank 0 may write to itself.
  void send(Message message);

  Mailbox& for_coordinator() { return for_coordinator_; }
  Mailbox& for_worker() { return for_worker_; }

  /// The CPU time of its thread and of the calling one.
  double cpu_seconds();

  /// Sends what is left. `together` says that all ranks close now, as MPI needs for a clean end.
  void close(bool together);

 private:
  struct Peer {
    double silent_seconds = 0;
    bool watched = true;    // until its last message
    bool listening = true;  // until ours
  };

  void run();
  /// Returns whether there was any message but a heartbeat.
  bool deliver_arrivals();
  void dispatch(Message message);
  void beat();
  void report_lost(int peer, std::string cause);
  void stop();

  std::unique_ptr<Transport> transport_;
  int rank_;
  std::span<const RankInfo> rank_infos_;
  double timeout_seconds_;
  std::map<int, Peer> peers_;
  Mailbox outgoing_;
  Mailbox for_coordinator_;
  Mailbox for_worker_;
  bool broken_ = false;
  std::thread thread_;
};

}  // namespace limbsmith::cluster
