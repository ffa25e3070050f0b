#include <unistd.h>

#include <deque>
#include <memory>
#include <optional>
#include <span>

#include "common/deadline.hpp"
#include "common/ranks.hpp"
#include "common/signals.hpp"
#include "ecm/factorer.hpp"
#include "ecm/feed.hpp"
#include "ecm/options.hpp"
#include "ecm/ranks/errand.hpp"
#include "ecm/report.hpp"
#include "ecm/runner.hpp"
#include "ecm/summary.hpp"
#include "input/expression.hpp"
#include "input/typed_text.hpp"
#include "support/finally.hpp"

namespace limbsmith::app {
namespace {

std::unique_ptr<Feed> start_feed(const EcmOptions& options) {
  if (options.factor) return nullptr;
  const bool gpu = options.common.device.kind == DeviceChoice::Kind::kGpu;
  return std::make_unique<Feed>(options, ecm::Runner::appetite_on(gpu));
}

class EcmApp {
 public:
  EcmApp(const Arguments& arguments, Console& console, Ranks& ranks)
      : options_(parse_ecm_options(arguments)),
        console_(console),
        deadline_(console, options_.time_limit),
        feed_(start_feed(options_)),
        crew_(ranks.crew()),
        processors_(ranks.start(options_.common, deadline_)),
        random_(options_.common.seed) {
    options_.common.threads = processors_.threads();
  }

  int run() {
    try {
      options_.factor ? factor(*options_.factor) : run_curves();
    } catch (const Interrupted&) {
      if (deferred_signal() != 0) throw;
      console_.note("stopped at the time limit");
    }
    return status_;
  }

 private:
  void factor(const std::string& expression) {
    const InputNumber number{1, std::string(without_line_ending(expression)), evaluate(expression)};
    ecm::Factorer factorer(number.value, processors_, random_, crew_);
    const DeferredSignals deferred;
    finally(
        [&] {
          while (!factorer.complete()) factorer.step();
        },
        [&] {
          const ecm::Factorisation factors = factorer.result();
          console_.print(options_.json    ? as_json(number, factors)
                         : options_.quiet ? as_list(factors)
                                          : as_equation(number, factors));
        });
  }

  void run_curves() {
    ecm::Runner runner(options_.plan, processors_, random_, crew_);
    if (options_.input == "-" && isatty(STDIN_FILENO) != 0) {
      console_.note("reading from the terminal, until Ctrl-D; to split one number, see --factor");
    }
    const auto next_orders = [&] { return feed_->take(runner.appetite(), deadline_); };
    std::vector<Order> orders = next_orders();
    if (orders.empty()) return console_.note("the input has nothing to work on");

    std::optional<ecm::State> state;
    if (options_.state) state.emplace(*options_.state, options_.describe_run());
    std::optional<ecm::SaveFile> save;
    if (options_.save) {
      save.emplace(*options_.save, options_.save_mode, product_name(), state ? &*state : nullptr);
    }
    const ecm::Files files{save ? &*save : nullptr, state ? &*state : nullptr};

    if (options_.has_transcript()) results_ = Transcript::banner();
    for (; !orders.empty(); orders = next_orders()) {
      run_orders(orders, runner, files);
      console_.advance(0);  // a signal may have come after the work last looked
    }
    if (save && console_.failed()) save->remove_if_unused();
  }

  void run_orders(std::span<Order> orders, ecm::Runner& runner, ecm::Files files) {
    std::deque<Report> reports;
    std::vector<ecm::Job> jobs;
    jobs.reserve(orders.size());
    for (auto& [number, saved, saved_b1, failure] : orders) {
      if (!failure.empty()) {
        console_.error(failure);
        continue;
      }
      jobs.push_back({number.value, std::move(saved), saved_b1});
      jobs.back().listener = &reports.emplace_back(options_, std::move(number));
    }
    const DeferredSignals deferred;
    auto unended = reports.begin();
    runner.run(jobs, files, [&] {
      for (; unended != reports.end(); ++unended) {
        unended->hand_over(results_, console_);
        if (!unended->ended()) break;
        if (unended->status() != 0) status_ = unended->status();
      }
      console_.print(std::exchange(results_, {}));
    });
  }

  EcmOptions options_;
  Console& console_;
  Deadline deadline_;
  std::unique_ptr<Feed> feed_;  // it reads while the GPU starts
  cluster::Crew* crew_;
  Processors processors_;
  Random random_;
  std::string results_;  // yet to be printed
  int status_ = 0;
};

}  // namespace
}  // namespace limbsmith::app

int main(int argc, char** argv) {
  using namespace limbsmith;
  return app::Ranks::run<app::EcmApp, app::parse_ecm_options>(
      "limbsmith-ecm", {{ecm::kService, ecm::make_service()}}, argc, argv);
}
