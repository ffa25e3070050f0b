#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "cluster/coordinator.hpp"
#include "harness.hpp"

namespace limbsmith::test {

/// What a test sees of the ranks, and may change. Each is called in the rank's own thread, and one
/// at a time.
struct Taps {
  using Tap = std::function<void(int rank, std::string& body)>;

  Tap task = [](int, std::string&) {};
  Tap reply = [](int, std::string&) {};
  Tap update = [](int, std::string&) {};
};

/// A job whose ranks are threads, on the back end under test. Rank R is on the host "nodeR".
class LocalCluster final : public Monitor {
 public:
  explicit LocalCluster(int ranks, Taps taps = {});
  ~LocalCluster() override;

  cluster::Coordinator* coordinator() { return coordinator_.get(); }
  /// Rank 0's, with this as their monitor.
  DeviceSelector& devices() { return devices_; }

  /// For a tap: holds its rank until other taps have made that true.
  void hold_until(const std::function<bool()>& condition);
  /// For a tap: interrupts the driver, and holds its rank until the driver has noticed.
  void stop();
  void hold_until_stopped();

  /// Runs `work` while no tap does.
  void tapped(const std::function<void()>& work);

 private:
  bool stop_requested() override;
  cluster::WorkerConfig worker_config_of(int rank);

  Taps taps_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool stopping_ = false;
  bool stopped_ = false;
  DeviceSelector devices_;
  std::vector<std::thread> workers_;
  std::unique_ptr<cluster::Coordinator> coordinator_;
};

/// The ends of a network in memory, by rank.
std::vector<std::unique_ptr<cluster::Transport>> local_network(int ranks);

}  // namespace limbsmith::test
