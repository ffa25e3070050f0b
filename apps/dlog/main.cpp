#include <filesystem>
#include <optional>

#include "common/deadline.hpp"
#include "common/input_file.hpp"
#include "common/items.hpp"
#include "common/ranks.hpp"
#include "common/signals.hpp"
#include "dlog/options.hpp"
#include "dlog/random_groups.hpp"
#include "dlog/ranks/request.hpp"
#include "dlog/rows.hpp"
#include "dlog/solver.hpp"
#include "dlog/state.hpp"
#include "ecm/ranks/request.hpp"
#include "support/memory.hpp"

namespace limbsmith::app {
namespace {

constexpr int kTimeLimitStatus = 3;

/// More ranks have more walks, and each needs its points. They get at most a quarter of this node.
std::size_t default_memory(const dlog::SearchSettings& one_rank) {
  const std::size_t ranks = one_rank.coordinator != nullptr ? one_rank.coordinator->size() : 1;
  return std::min({one_rank.memory * ranks, machine_memory().total / 4, address_space_left() / 4});
}

class DlogApp {
 public:
  DlogApp(const Arguments& arguments, Console& console, Ranks& ranks)
      : options_(parse_dlog_options(arguments)),
        console_(console.silence_notes_if(options_.quiet)),
        deadline_(console, options_.time_limit),
        devices_(ranks.start(options_.common, deadline_)),
        random_(options_.common.seed) {
    settings_.search.coordinator = ranks.coordinator();
    settings_.search.memory = options_.memory.value_or(default_memory(settings_.search));
    if (options_.force) settings_.force();
  }

  int run() {
    try {
      run_with_state(
          console_, [&] { return state_ ? &state_->store() : nullptr; }, [&] { do_the_work(); });
    } catch (const Interrupted&) {
      if (deferred_signal() != 0) throw;
      console_.warn(kTimeLimitMessage);
      return kTimeLimitStatus;
    }
    return 0;
  }

 private:
  void do_the_work() {
    if (options_.jsonl) return solve_rows(*options_.jsonl);
    if (options_.make_group.empty()) return solve_one();
    console_.print(dlog::write_group(dlog::random_smooth_group(
        options_.make_group[0], options_.make_group[1], random_, deadline_)));
  }

  void solve_one() {
    dlog::Instance instance = options_.instance;
    if (options_.group) take_group(*options_.group, instance);
    dlog::validate(instance);
    open_state(dlog::describe(instance));
    const dlog::Solution solution = solve(instance);
    console_.print(options_.json ? as_json({}, solution) : as_text(solution));
  }

  void solve_rows(const std::string& path) {
    const auto input = open_input(path);
    const std::string job = "the rows of " + std::filesystem::path(path).filename().string();
    if (options_.state.file()) open_state(job);
    for_each_item(RowReader(*input, console_), console_, [&](const Row& row) {
      deadline_.advance(0);
      // Inputs of one name, such as "-", are told apart by their first rows.
      if (!state_ && row.instance.modulus > 0) {
        open_state(fmt::format("{}, from {}", job, dlog::describe(row.instance)));
      }
      console_.print(as_json(row.name, solve(row.instance)));
    });
  }

  static void take_group(const std::string& path, dlog::Instance& instance) {
    const auto input = open_input(path);
    try {
      const dlog::SmoothGroup group = dlog::read_group(*input);
      instance.modulus = group.modulus();
      instance.hints = group.hints();
    } catch (const Error& error) {
      throw Error("{}: {}", path, error.what());
    }
  }

  void open_state(const std::string& job) {
    const std::optional<StatePlace> place = options_.state.place(console_);
    if (!place) return;
    settings_.search.state = &state_.emplace(*place, job);
    if (place->automatic && state_->store().resumed())
      console_.warn(resumption_notice(state_->store()));
  }

  dlog::Solution solve(const dlog::Instance& instance) {
    const DeferredSignals deferred;
    return dlog::solve(instance, settings_, devices_, random_);
  }

  DlogOptions options_;
  Console& console_;
  Deadline deadline_;
  DeviceSelector devices_;
  Random random_;
  std::optional<dlog::State> state_;
  dlog::SolverSettings settings_;
};

}  // namespace
}  // namespace limbsmith::app

int main(int argc, char** argv) {
  using namespace limbsmith;
  return app::Ranks::run<app::DlogApp, app::parse_dlog_options>(
      "limbsmith-dlog",
      {{dlog::kService, dlog::make_service()}, {ecm::kService, ecm::make_service()}}, argc, argv);
}
