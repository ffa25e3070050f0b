#pragma once

#include <memory>

#include "cryptonight/backend.hpp"

namespace limbsmith::cryptonight {

/// Chooses a back end for each batch of a stream, by how many inputs are waiting.
class Hasher {
 public:
  /// Throws Error if the settings leave no room for a scratchpad.
  Hasher(const Settings& settings, DeviceSelector& devices);

  /// It lives as long as the hasher.
  Backend& backend_for(std::size_t waiting);

 private:
  Settings settings_;
  DeviceSelector& devices_;
  std::unique_ptr<Backend> on_cpu_;
  std::unique_ptr<Backend> on_gpu_;
};

}  // namespace limbsmith::cryptonight
