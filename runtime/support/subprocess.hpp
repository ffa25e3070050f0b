#pragma once

#include <sys/types.h>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.hpp"

namespace limbsmith {

/// Another program, which shares no memory and no file with this one. It does not hear the signals
/// that ask for a stop, and is killed when this object ends.
class Subprocess {
 public:
  /// Throws Error if it cannot be started.
  Subprocess(const std::filesystem::path& program, std::vector<std::string> arguments);
  ~Subprocess();
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;

  /// To its stdin. If it has ended, receive() will say so.
  void send(std::string_view bytes);
  /// Adds to `output` what has come from its stdout, without waiting. False at the end of that.
  bool receive(std::string& output);
  /// Returns when one of them has something to receive, or after a twentieth of a second.
  static void await_any(std::span<const Subprocess* const> processes);

  /// Waits for its end. Empty if it succeeded, and otherwise its stderr or how it ended.
  std::string failure();

 private:
  pid_t id_ = 0;
  Descriptor socket_;
  Descriptor errors_;
};

}  // namespace limbsmith
