#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>

#include "support/monitor.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::app {

/// Results on stdout; notes, errors and, on a terminal, a progress bar on stderr.
class Console final : public Monitor {
 public:
  explicit Console(std::string program);
  ~Console() override;

  /// Writes and flushes results. Throws Error if stdout cannot take them.
  void print(std::string_view text);

  /// Reports a failure that the program goes on after.
  void error(std::string_view message);
  bool failed() const { return failed_; }

  /// If `wanted`, only warnings and errors are shown from now on.
  Console& silence_notes_if(bool wanted) {
    notes_silenced_ = wanted;
    return *this;
  }
  /// Whether stderr is a terminal.
  bool on_terminal() const { return on_terminal_; }

  void note(std::string_view message) override;
  void warn(std::string_view message) override;
  void begin(std::string_view task, double total, std::string_view unit) override;

 private:
  void count(double steps) override;
  bool stop_requested() override;
  void erase_bar();

  std::string program_;
  bool on_terminal_;
  bool failed_ = false;
  std::atomic<bool> notes_silenced_ = false;

  std::mutex mutex_;
  std::string task_;
  std::string unit_;
  double total_ = 0;
  double done_ = 0;
  Stopwatch since_begin_;
  Stopwatch since_drawn_;
  bool bar_shown_ = false;
};

}  // namespace limbsmith::app
