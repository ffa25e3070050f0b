#pragma once

#include <functional>
#include <limbsmith/context.hpp>
#include <memory>
#include <mutex>

#include "gpu/device_selector.hpp"
#include "support/deadline.hpp"

namespace limbsmith {

namespace cluster {
class Coordinator;
}

/// The apps make their own, to give it their console and their ranks.
struct Context::Internal {
  /// `start` makes the devices, which must report to the monitor that it is given.
  Internal(Monitor& listener, const std::function<DeviceSelector(Monitor&)>& start,
           std::uint64_t seed, cluster::Coordinator* coordinator = nullptr)
      : monitor(listener, {}), devices(start(monitor)), random(seed), coordinator(coordinator) {}

  /// Runs one public call in its turn, and turns its refusal or its stop into the public exception.
  void call(Deadline::Limit limit, const std::function<void()>& work);

  std::unique_ptr<Monitor> own_listener;
  Deadline monitor;
  DeviceSelector devices;
  Random random;
  cluster::Coordinator* coordinator;
  std::timed_mutex turn;
};

/// From now on.
Deadline::Limit limit_of(const RunOptions& options);

}  // namespace limbsmith
