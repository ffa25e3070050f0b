#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cryptonight/input_queue.hpp"

namespace limbsmith::app {

/// Absorbs each file, or with `hex` each of its lines, on a thread that closes the queue at the
/// end. Nothing waits for that thread, since a read from a pipe or a terminal may never return.
std::shared_ptr<InputQueue> start_reading(std::vector<std::string> files, bool hex);

}  // namespace limbsmith::app
