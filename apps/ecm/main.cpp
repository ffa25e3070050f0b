#include <unistd.h>

#include <deque>
#include <limbsmith/factor.hpp>
#include <memory>
#include <optional>
#include <span>

#include "api/context.hpp"
#include "api/saving.hpp"
#include "common/ranks.hpp"
#include "common/signals.hpp"
#include "ecm/number_queue.hpp"
#include "ecm/options.hpp"
#include "ecm/ranks/request.hpp"
#include "ecm/report.hpp"
#include "ecm/run_files.hpp"
#include "ecm/runner.hpp"
#include "ecm/summary.hpp"
#include "input/expression.hpp"
#include "input/typed_text.hpp"
#include "support/finally.hpp"

namespace limbsmith::app {
namespace {

std::unique_ptr<NumberQueue> start_reading(const EcmOptions& options) {
  if (options.factor) return nullptr;
  const bool gpu = options.common.device.kind == DeviceChoice::Kind::kGpu;
  return std::make_unique<NumberQueue>(options, ecm::Runner::jobs_wanted_on(gpu));
}

/// The numbers that run together.
struct Portion {
  std::deque<Report> reports;
  std::vector<ecm::Job> jobs;
};

class EcmApp {
 public:
  EcmApp(const Arguments& arguments, Console& console, Ranks& ranks)
      : options_(parse_ecm_options(arguments)),
        // Some of GMP-ECM's callers take any text on stderr for a failure.
        console_(console.silence_notes_if(options_.quiet ||
                                          (options_.is_gmp_ecms() && !console.on_terminal()))),
        deadline_(console, {options_.run.time_limit()}),
        input_(start_reading(options_)),
        context_(ranks.start(options_.common, deadline_)) {
    options_.common.threads = context_.internal().devices.threads();
  }

  int run() {
    try {
      options_.factor ? factor(*options_.factor) : run_curves();
    } catch (const Stopped& stop) {
      report_stop(stop, console_);
      is_incomplete_ = options_.wants_primes();
    }
    return status_ | (is_incomplete_ ? kIncompleteStatus : 0);
  }

 private:
  void factor(const std::string& expression) {
    const InputNumber number{1, std::string(without_line_ending(expression)), evaluate(expression)};
    const DeferredSignals deferred;
    std::optional<Factorisation> unprinted;
    const auto print = [&] {
      notices_.withdraw(number);
      const auto known = std::exchange(unprinted, std::nullopt);
      if (!known) return;
      console_.print(options_.json    ? as_json(number, *known)
                     : options_.quiet ? as_list(*known, true)
                                      : as_equation(number, *known));
    };
    const auto take = [&](const Factorisation& update) {
      for (std::size_t i = unprinted ? unprinted->finds.size() : 0; i < update.finds.size(); ++i) {
        notices_.add(number, update.finds[i]);
      }
      unprinted = update;
      if (update.complete()) print();  // while the saved work is still there, in case this fails
    };
    finally(
        [&] {
          limbsmith::factor(context_, to_gmp(number.value), {run_options_, take});
        },
        print);
  }

  void run_curves() {
    try {
      run_portions();
    } catch (const Interrupted&) {
      throw save_and_stop(state_store());
    }
    if (StateStore* const store = state_store()) store->finish();
  }

  void run_portions() {
    Context::Internal& shared = context_.internal();
    ecm::Runner runner(options_.plan, shared.devices, shared.random, shared.coordinator);
    if (options_.input == "-" && isatty(STDIN_FILENO) != 0) {
      console_.warn("reading from the terminal, until Ctrl-D; to split one number, see --factor");
    }
    for (std::uint64_t jobs_done = 0;;) {
      Portion portion;
      if (!read_into(portion, runner.jobs_wanted())) break;
      if (!files_) open_files(portion.jobs);
      // The input may pause elsewhere than it did for the earlier run.
      while (resumes_by_itself() &&
             files_->state()->has_batch_across(jobs_done + portion.jobs.size())) {
        if (!read_into(portion, runner.jobs_wanted())) break;
      }
      run_portion(portion, runner);
      jobs_done += portion.jobs.size();
      console_.advance(0);  // a signal may have come after the work last looked
    }
    if (!files_) return console_.warn("the input has nothing to work on");
    if (files_->save() != nullptr && console_.failed()) files_->save()->remove_if_unused();
  }

  /// False at the end of the input.
  bool read_into(Portion& portion, std::size_t count) {
    std::vector<InputItem> items = input_->take(count, deadline_);
    portion.jobs.reserve(portion.jobs.size() + items.size());
    for (auto& [number, saved, saved_b1, failure] : items) {
      if (!failure.empty()) {
        console_.error(failure);
        continue;
      }
      portion.jobs.push_back({number.value, std::move(saved), saved_b1});
      portion.jobs.back().listener =
          &portion.reports.emplace_back(options_, std::move(number), notices_, deadline_);
    }
    return !items.empty();
  }

  void open_files(std::span<const ecm::Job> first_jobs) {
    files_.emplace(options_, first_jobs, state_place(run_options_, console_));
    if (options_.has_transcript()) results_ = Transcript::banner();
    tell_of_resumption(run_options_, state_store());
  }

  void run_portion(Portion& portion, ecm::Runner& runner) {
    const DeferredSignals deferred;
    auto unended = portion.reports.begin();
    runner.run(portion.jobs, {files_->save(), files_->state()}, [&] {
      for (; unended != portion.reports.end(); ++unended) {
        unended->hand_over(results_, console_);
        if (!unended->ended()) break;
        if (unended->status() != 0) status_ = unended->status();
        is_incomplete_ |= unended->is_incomplete();
      }
      console_.print(std::exchange(results_, {}));
    });
  }

  StateStore* state_store() {
    return files_ && files_->state() != nullptr ? &files_->state()->store() : nullptr;
  }

  bool resumes_by_itself() {
    const StateStore* const store = state_store();
    return store != nullptr && store->resumed_by_itself();
  }

  void tell(const std::string& notice) {
    if (!options_.has_transcript()) return console_.warn(notice);
    results_ += fmt::format("Limbsmith is {}\n", notice);
  }

  EcmOptions options_;
  Console& console_;
  Deadline deadline_;
  std::unique_ptr<NumberQueue> input_;  // it reads while the GPU starts
  Context context_;
  RunOptions run_options_ = options_.run.options([this](const auto& notice) { tell(notice); });
  FindNotices notices_{[this](const std::string& notice) {
    options_.has_transcript() ? console_.note(notice) : console_.warn(notice);
  }};
  std::optional<RunFiles> files_;
  std::string results_;  // yet to be printed
  int status_ = 0;
  bool is_incomplete_ = false;
};

}  // namespace
}  // namespace limbsmith::app

int main(int argc, char** argv) {
  using namespace limbsmith;
  return app::Ranks::run<app::EcmApp, app::parse_ecm_options>(
      "limbsmith-ecm", {{ecm::kService, ecm::make_service()}}, argc, argv);
}
