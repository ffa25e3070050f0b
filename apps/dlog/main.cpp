#include <filesystem>
#include <limbsmith/dlog.hpp>

#include "common/input_file.hpp"
#include "common/items.hpp"
#include "common/ranks.hpp"
#include "common/signals.hpp"
#include "dlog/options.hpp"
#include "dlog/random_groups.hpp"
#include "dlog/ranks/request.hpp"
#include "dlog/rows.hpp"
#include "ecm/ranks/request.hpp"
#include "support/deadline.hpp"

namespace limbsmith::app {
namespace {

constexpr int kTimeLimitStatus = 3;

void take_group(const std::string& path, DlogProblem& problem) {
  const auto input = open_input(path);
  try {
    const dlog::SmoothGroup group = dlog::read_group(*input);
    const dlog::Hints hints = group.hints();
    problem.modulus = to_gmp(group.modulus());
    if (hints.order) problem.order = to_gmp(*hints.order);
    for (const Integer& prime : hints.order_factors) problem.order_factors.push_back(to_gmp(prime));
    for (const Integer& prime : hints.modulus_factors)
      problem.modulus_factors.push_back(to_gmp(prime));
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what());
  }
}

class DlogApp {
 public:
  DlogApp(const Arguments& arguments, Console& console, Ranks& ranks)
      : options_(parse_dlog_options(arguments)),
        console_(console.silence_notes_if(options_.quiet)),
        deadline_(console, {options_.run.time_limit()}),
        context_(ranks.start(options_.common, deadline_)) {}

  int run() {
    try {
      options_.jsonl                ? solve_rows(*options_.jsonl)
      : options_.make_group.empty() ? solve_one()
                                    : make_group();
    } catch (const Stopped& stop) {
      report_stop(stop, console_);
      return kTimeLimitStatus;
    }
    return 0;
  }

 private:
  void make_group() {
    Random random(options_.common.seed);
    try {
      console_.print(dlog::write_group(dlog::random_smooth_group(
          options_.make_group[0], options_.make_group[1], random, deadline_)));
    } catch (const Interrupted&) {
      throw Stopped();
    }
  }

  void solve_one() {
    DlogProblem problem = options_.problem;
    if (options_.group) take_group(*options_.group, problem);
    DlogSeries series(context_, "", solver_options());
    const DlogResult result = solve(series, problem);
    console_.print(options_.json ? as_json({}, result) : as_text(result));
    series.finish();  // only now, since printing may fail
  }

  void solve_rows(const std::string& path) {
    const auto input = open_input(path);
    DlogSeries series(context_, "the rows of " + std::filesystem::path(path).filename().string(),
                      solver_options());
    for_each_item(RowReader(*input, console_), console_, [&](const Row& row) {
      console_.print(as_json(row.name, solve(series, row.problem)));
    });
    series.finish();
  }

  DlogOptions solver_options() const {
    const auto tell = [this](const std::string& notice) { console_.warn(notice); };
    return {options_.run.options(tell), options_.memory, options_.force};
  }

  static DlogResult solve(DlogSeries& series, const DlogProblem& problem) {
    const DeferredSignals deferred;
    return series.solve(problem);
  }

  DlogArguments options_;
  Console& console_;
  Deadline deadline_;
  Context context_;
};

}  // namespace
}  // namespace limbsmith::app

int main(int argc, char** argv) {
  using namespace limbsmith;
  return app::Ranks::run<app::DlogApp, app::parse_dlog_options>(
      "limbsmith-dlog",
      {{dlog::kService, dlog::make_service()}, {ecm::kService, ecm::make_service()}}, argc, argv);
}
