#include "ecm/library_stage2.hpp"

#include <ecm.h>

#include <algorithm>
#include <deque>
#include <list>

#include "support/error.hpp"
#include "support/folders.hpp"
#include "support/parallel.hpp"
#include "support/subprocess.hpp"

namespace limbsmith::ecm {
namespace {

constexpr std::string_view kLibraryName = "libecm's stage 2";

/// A process of helper/main.cpp, which describes the requests.
struct Helper {
  Subprocess process{helper_program("limbsmith-stage2", LIMBSMITH_HELPERS "/limbsmith-stage2"), {}};
  std::string output;
  bool is_ready = false;
  std::deque<std::size_t> tasks;
};

struct HelperWork {
  std::function<std::string(std::size_t task)> request;
  std::function<void(std::size_t task, std::string_view answer)> on_answer;
  std::function<void()> while_waiting;
};

void take_answers(Helper& helper, const HelperWork& work, std::uint64_t most_bytes) {
  const bool is_alive = helper.process.receive(helper.output);
  for (std::size_t end = 0; (end = helper.output.find('\n')) != std::string::npos;) {
    const std::string line = helper.output.substr(0, end);
    helper.output.erase(0, end + 1);
    if (!std::exchange(helper.is_ready, true)) continue;
    if (line.starts_with('!')) throw Error("{} failed: {}", kLibraryName, line.substr(1));
    work.on_answer(helper.tasks.at(0), line);
    helper.tasks.pop_front();
  }
  if (is_alive) return;
  throw Error(
      "{} failed: {}; if memory ran out, give fewer --threads, a smaller B2, or less than -maxmem "
      "{}",
      kLibraryName, helper.process.failure(), most_bytes >> 20);
}

/// No helper outlives the call. Each gets a few tasks at a time, since some take microseconds.
void run_in_helpers(int processes, std::size_t count, const HelperWork& work,
                    std::uint64_t most_bytes) {
  constexpr std::size_t kMostBytesAtOnce = 1 << 14;  // so that no send waits for a task
  std::list<Helper> helpers(std::min<std::size_t>(processes, count));
  for (std::size_t next = 0; !helpers.empty();) {
    work.while_waiting();
    std::vector<const Subprocess*> running;
    for (const Helper& helper : helpers) running.push_back(&helper.process);
    Subprocess::await_any(running);
    for (Helper& helper : helpers) {
      take_answers(helper, work, most_bytes);
      if (!helper.is_ready || !helper.tasks.empty()) continue;
      const std::size_t end = next + divide_up(count - next, 4 * helpers.size());
      std::string requests;
      for (; next < end && requests.size() < kMostBytesAtOnce; ++next) {
        requests += work.request(helper.tasks.emplace_back(next));
      }
      helper.process.send(requests);
    }
    if (next == count) helpers.remove_if([](const Helper& helper) { return helper.tasks.empty(); });
  }
}

/// From after `label` to the next comma.
std::string_view announced(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + label.size());
  return text.substr(0, text.find(','));
}

}  // namespace

std::string LibraryStage2::version() { return ECM_VERSION; }

Stage2Extent LibraryStage2::extent(const Integer& n) const {
  Stage2Extent extent;
  const auto ask = [&](std::size_t /*task*/) {
    return request("announce", {n, Integer(2), Integer(2)});
  };
  const auto read = [&](std::size_t /*task*/, std::string_view answer) {
    const std::string_view range = announced(answer, "B2=");
    const Integer b2 = from_digits(range.substr(range.find('-') + 1));
    extent = {NTL::conv<std::uint64_t>(b2), std::string(announced(answer, "polynomial "))};
  };
  run_in_helpers(1, 1, {ask, read, [] {}}, limits_.most_bytes.value_or(0));
  return extent;
}

void LibraryStage2::run(std::span<const AffineCurve> curves,
                        const std::function<void(std::size_t, const Integer&)>& on_result,
                        const std::function<void()>& while_waiting) const {
  const auto ask = [&](std::size_t task) { return request("run", curves[task]); };
  const auto read = [&](std::size_t task, std::string_view answer) {
    on_result(task, from_digits(answer, 16));
  };
  run_in_helpers(processes_, curves.size(), {ask, read, while_waiting},
                 limits_.most_bytes.value_or(0));
}

std::string LibraryStage2::request(std::string_view verb, const AffineCurve& curve) const {
  return fmt::format("{} {} {} {} {:x} {:x} {:x} {:x} {:x}\n", verb, to_digits(curve.n, 16),
                     to_digits((4 * curve.constant - 2) % curve.n, 16), to_digits(curve.x, 16),
                     bounds_.b1, bounds_.b2_min, bounds_.b2.value_or(0), limits_.fewest_blocks,
                     divide_up(limits_.most_bytes.value_or(0), processes_));
}

}  // namespace limbsmith::ecm
