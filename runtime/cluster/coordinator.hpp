#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "cluster/message_pump.hpp"
#include "cluster/worker.hpp"
#include "support/monitor.hpp"

namespace limbsmith::cluster {

struct Reply {
  int rank = 0;
  std::string body;
};

/// A wrong result, with the rank that gave it.
class WrongRank : public WrongResult {
 public:
  WrongRank(std::string_view message, int rank) : WrongResult("{}", message), rank(rank) {}

  int rank;
};

/// All ranks of a job, as a driver on rank 0 sees them. Rank 0 takes tasks too, in another thread.
/// It serves one thread.
class Coordinator {
 public:
  Coordinator(std::unique_ptr<Transport> transport, WorkerConfig own,
              double timeout_seconds = kTimeoutSeconds);
  /// Ends the job on every rank.
  ~Coordinator();
  Coordinator(const Coordinator&) = delete;
  Coordinator& operator=(const Coordinator&) = delete;

  int size() const { return static_cast<int>(tasks_.size()); }

  /// Lets every rank start its GPU before the first task.
  void prepare();

  /// Like cancel(), it ends the rank's task before, of which no more replies are received.
  void start_task(int rank, char service, std::string body);
  void send_update(int rank, std::string body);
  void cancel(int rank);

  /// The next reply, if one comes in that time. The ranks' notes and progress go to `monitor`,
  /// which may throw Interrupted. Throws Error, with the rank's name, if one fails or is lost.
  std::optional<Reply> receive(Monitor& monitor, double seconds = 0.02);

  /// After a stop or a failure: has every rank send what it has, and passes those replies to
  /// `take`. After a signal it waits only briefly. Ranks that do not answer are named.
  void stop_all(Monitor& monitor, const std::function<void(const Reply&)>& take);

  /// Runs a check of what a rank has sent, and turns a WrongResult into a WrongRank.
  void check_rank(int rank, const std::function<void()>& check) const;
  [[noreturn]] void reject(int rank, std::string_view cause) const;

  /// What rank 0 has had to bear so far, apart from its own tasks.
  struct Load {
    std::uint64_t reply_bytes = 0;
    double cpu_seconds = 0;
  };
  Load load() { return {reply_bytes_, pump_.cpu_seconds()}; }

 private:
  std::optional<Reply> open(Message message, Monitor& monitor);
  /// Sends a message to each rank, and gives those that may answer.
  std::set<int> call_all(Message::Kind kind);
  std::string name(int rank) const;
  /// Waits for an `answer` from each of these ranks, and gives those from which none has come.
  std::set<int> await(std::set<int> ranks, Message::Kind answer, double seconds_after_a_signal,
                      const std::function<void(Message)>& on_other);
  void shut_down();

  MessagePump pump_;
  WorkerConfig own_;
  double timeout_seconds_;
  std::vector<std::uint64_t> tasks_;  // each rank's latest
  std::set<int> lost_;
  std::uint64_t reply_bytes_ = 0;
  std::thread own_worker_;
};

}  // namespace limbsmith::cluster
