// What Limbsmith's calls share: a GPU, the CPU's threads, and the way to report. Needs C++20.
// Nothing in the library is promised to run in constant time.

#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

namespace limbsmith {

struct Progress {
  std::string_view task;  ///< such as "collision search"
  double done = 0;
  double total = 0;       ///< as expected; a search may end sooner or later
  std::string_view unit;  ///< such as "steps"
};

/// The functions are called one at a time, from any thread, and must not use their own context.
struct ContextOptions {
  /// auto, cpu, gpu or gpu:K. auto takes the GPU if there is one and the work repays it.
  std::string device = "auto";
  /// 0 means all cores.
  int threads = 0;
  /// Makes the random choices repeatable.
  std::optional<std::uint64_t> seed{};
  /// Hears which back end runs and why, and of anything amiss that does not stop the work.
  std::function<void(std::string_view)> on_note{};
  /// Called up to ten times a second.
  std::function<void(const Progress&)> on_progress{};
};

/// Keeps the GPU and its kernels open between calls. Any thread may use it: calls on one context
/// take turns, and calls on different ones run at once.
class Context {
 public:
  struct Internal;

  /// Throws std::runtime_error if the device is misspelt, or is a GPU that cannot be used.
  explicit Context(const ContextOptions& options = {});
  explicit Context(std::unique_ptr<Internal> internal);
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  Internal& internal() { return *internal_; }

 private:
  std::unique_ptr<Internal> internal_;
};

/// When a long call ends early, and where it keeps its work.
struct RunOptions {
  std::stop_token stop{};
  std::optional<std::chrono::duration<double>> time_limit{};
  /// A call that passes 30 seconds saves itself under $XDG_STATE_HOME/limbsmith, and the same call
  /// goes on from there. Success removes that file.
  bool save_automatically = true;
  /// If given, the call saves here from the start, and the file stays.
  std::filesystem::path state_file{};
  /// Hears that the call goes on from an automatic file.
  std::function<void(const std::filesystem::path&)> on_resume{};
};

/// A call has ended at its stop token or its time limit.
class Stopped : public std::runtime_error {
 public:
  explicit Stopped(std::filesystem::path saved_in = {})
      : std::runtime_error("stopped"), saved_in_(std::move(saved_in)) {}

  /// The automatic file that has its work, or an empty path.
  const std::filesystem::path& saved_in() const { return saved_in_; }

 private:
  std::filesystem::path saved_in_;
};

/// A call's input is malformed, beyond a limit, or would take too long. The context still works.
class RefusedInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace limbsmith
