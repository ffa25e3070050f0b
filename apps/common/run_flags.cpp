#include "common/run_flags.hpp"

#include "common/signals.hpp"
#include "input/bound.hpp"

namespace limbsmith::app {

void RunFlags::declare(CommandLine& command, const std::string& at_the_limit) {
  command.option("--state", "FILE", "Keep the work in FILE, and go on from it",
                 [this](const std::string& text) {
                   if (text.empty()) throw Error("the file's name is empty");
                   file_ = text;
                 });
  command.flag("--no-state", off_, "Neither save a long run by itself, nor go on from one");
  command.option("--time-limit", "SECONDS", "Stop after this long" + at_the_limit,
                 [this](const std::string& text) { time_limit_ = parse_seconds(text); });
}

RunOptions RunFlags::options(const std::function<void(const std::string&)>& tell) const {
  return {.save_automatically = !off_,
          .state_file = file_,
          .on_resume = [tell](const std::filesystem::path& file) {
            tell(fmt::format("going on from {}; --no-state starts anew", file.string()));
          }};
}

void report_stop(const Stopped& stop, Console& console) {
  if (!stop.saved_in().empty()) {
    console.warn(fmt::format("the same command will go on from {}", stop.saved_in().string()));
  }
  if (deferred_signal() != 0) throw Interrupted();
  console.warn("stopped at the time limit");
}

}  // namespace limbsmith::app
