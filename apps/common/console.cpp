#include "common/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "common/signals.hpp"
#include "support/quantities.hpp"

namespace limbsmith::app {
namespace {

constexpr double kRedrawSeconds = 0.2;
constexpr int kBarCells = 20;

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// A message that cannot be shown is no reason to stop the work.
void show(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace

Console::Console(std::string program)
    : program_(std::move(program)), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { erase_bar(); }

void Console::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write the results: {}", std::generic_category().message(errno));
  }
}

void Console::error(std::string_view message) {
  failed_ = true;
  warn(fmt::format("error: {}", message));
}

void Console::note(std::string_view message) {
  if (!notes_silenced_) warn(message);
}

void Console::warn(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  show(fmt::format("{}: {}\n", program_, message));
}

void Console::begin(std::string_view task, double total, std::string_view unit) {
  const std::scoped_lock lock(mutex_);
  task_ = task;
  unit_ = unit;
  total_ = total;
  done_ = 0;
  since_begin_ = {};
}

void Console::count(double steps) {
  if (!on_terminal_) return;
  const std::scoped_lock lock(mutex_);
  done_ += steps;
  if (done_ <= 0 || since_drawn_.seconds() < kRedrawSeconds) return;
  since_drawn_ = {};
  const double rate = done_ / since_begin_.seconds();
  std::string bar = fmt::format("{}  {}{}/s", task_, with_prefix(rate), unit_);
  if (total_ > 0) {
    const double share = done_ / total_;
    const auto filled = static_cast<std::size_t>(std::min(share, 1.0) * kBarCells);
    bar = fmt::format("[{:<{}}] {:3.0f}%  {}  {}", std::string(filled, '#'), kBarCells, 100 * share,
                      bar, share <= 1 ? as_duration((total_ - done_) / rate) + " left" : "");
  }
  show("\r" + bar.substr(0, terminal_columns() - 1) + "\033[K");
  bar_shown_ = true;
}

bool Console::stop_requested() { return deferred_signal() != 0; }

void Console::erase_bar() {
  if (std::exchange(bar_shown_, false)) show("\r\033[K");
}

}  // namespace limbsmith::app
