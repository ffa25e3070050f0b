#pragma once

// The working side of every rank, rank 0 included: it does one task of the coordinator at a time.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cluster/transport.hpp"
#include "gpu/device_selector.hpp"

namespace limbsmith::cluster {

class MessagePump;

/// A task's way back to the coordinator.
class Channel {
 public:
  virtual ~Channel() = default;

  virtual void reply(std::string body) = 0;
  /// The coordinator's next update on this task, if one comes within that time.
  virtual std::optional<std::string> update(double seconds) = 0;
};

/// Does one task, and calls the devices' monitor often, from its own thread. That throws
/// Interrupted when the coordinator wants what there is so far, and a type of its own if it wants
/// nothing.
using Service =
    std::function<void(std::string_view task, Channel& channel, DeviceSelector& devices)>;

/// What a rank can do, and with what.
struct WorkerConfig {
  std::map<char, Service> services;  ///< by the key that a task names
  /// Called once, when the coordinator has work in sight. A failure goes to the coordinator.
  std::function<std::unique_ptr<DeviceSelector>(Monitor& monitor)> make_devices;
  /// Whether this process has been asked to stop. Rank 0 is told, and decides.
  std::function<bool()> signalled = [] { return false; };
};

/// Works for rank 0 until that ends the job. Throws Error if rank 0 is lost.
void serve(std::unique_ptr<Transport> transport, const WorkerConfig& worker_config);

/// The same on an open message pump, which it leaves open. Returns whether all ranks have left.
bool serve_on(MessagePump& pump, const WorkerConfig& worker_config);

}  // namespace limbsmith::cluster
