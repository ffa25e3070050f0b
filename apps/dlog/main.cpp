#include <unistd.h>

#include <filesystem>
#include <optional>

#include "common/input_file.hpp"
#include "common/items.hpp"
#include "common/ranks.hpp"
#include "common/signals.hpp"
#include "dlog/options.hpp"
#include "dlog/random_groups.hpp"
#include "dlog/ranks/errand.hpp"
#include "dlog/rows.hpp"
#include "dlog/solver.hpp"
#include "dlog/state.hpp"
#include "ecm/ranks/errand.hpp"

namespace limbsmith::app {
namespace {

/// More ranks have more walks, and each needs its points. They get at most a quarter of this node.
std::size_t default_memory(const dlog::SearchSettings& one_rank) {
  if (one_rank.crew == nullptr) return one_rank.memory;
  const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::max(one_rank.memory,
                  std::min(one_rank.memory * one_rank.crew->size(), installed / 4));
}

class DlogApp {
 public:
  DlogApp(const Arguments& arguments, Console& console, Ranks& ranks)
      : options_(parse_dlog_options(arguments)),
        console_(console),
        processors_(ranks.start(options_.common, console)),
        random_(options_.common.seed) {
    settings_.search.crew = ranks.crew();
    settings_.search.memory = options_.memory.value_or(default_memory(settings_.search));
    if (options_.force) settings_.force();
  }

  int run() {
    if (options_.jsonl) {
      solve_rows(*options_.jsonl);
    } else if (options_.make_group.empty()) {
      solve_one();
    } else {
      console_.print(dlog::write_group(dlog::random_smooth_group(
          options_.make_group[0], options_.make_group[1], random_, console_)));
    }
    return 0;
  }

 private:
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
    open_state("the rows of " + std::filesystem::path(path).filename().string());
    for_each_item(RowReader(*input, console_), console_,
                  [&](const Row& row) { console_.print(as_json(row.name, solve(row.instance))); });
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
    if (options_.state) settings_.search.state = &state_.emplace(*options_.state, job);
  }

  dlog::Solution solve(const dlog::Instance& instance) {
    std::optional<DeferredSignals> deferred;
    if (state_) deferred.emplace();
    return dlog::solve(instance, settings_, processors_, random_);
  }

  DlogOptions options_;
  Console& console_;
  Processors processors_;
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
