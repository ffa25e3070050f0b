#include <optional>

#include "common/command_line.hpp"
#include "common/input_file.hpp"
#include "common/items.hpp"
#include "common/signals.hpp"
#include "ecm/factorer.hpp"
#include "ecm/options.hpp"
#include "ecm/save_file.hpp"
#include "ecm/summary.hpp"
#include "ecm/transcript.hpp"
#include "input/expression.hpp"
#include "input/number_reader.hpp"
#include "support/finally.hpp"
#include "support/output_file.hpp"

namespace limbsmith::app {
namespace {

/// Hands each event to the transcript, if there is one, and then saves the residues.
class Recorder final : public ecm::Stage1Listener {
 public:
  Recorder(std::optional<Transcript>& transcript, std::optional<OutputFile>& save, std::uint64_t b1)
      : transcript_(transcript), save_(save), b1_(b1) {}

  void on_even_part(const ecm::Split& twos) override {
    if (transcript_) transcript_->on_even_part(twos);
  }

  void on_start(ecm::Curves all) override {
    if (transcript_) transcript_->on_start(all);
  }

  void on_batch(const ecm::Batch& batch) override {
    if (transcript_) transcript_->on_batch(batch);
    if (save_) {
      save_->append(ecm::save_lines(batch.split.cofactor, b1_, batch.residues, product_name()));
    }
  }

 private:
  std::optional<Transcript>& transcript_;
  std::optional<OutputFile>& save_;
  std::uint64_t b1_;
};

class EcmApp {
 public:
  EcmApp(const Arguments& arguments, Console& console)
      : options_(parse_ecm_options(arguments)),
        console_(console),
        processors_(options_.common.device, options_.common.threads, console),
        random_(options_.common.seed) {}

  int run() { return options_.factor ? factor(*options_.factor) : run_curves(); }

 private:
  int factor(const std::string& expression) {
    const InputNumber number{1, expression, evaluate(expression)};
    ecm::Factorer factorer(number.value, processors_, random_);
    const DeferredSignals deferred;
    finally(
        [&] {
          while (!factorer.complete()) factorer.step();
        },
        [&] { summarise(number, factorer.result()); });
    return 0;
  }

  int run_curves() {
    const auto input = open_input(options_.input);
    ecm::Stage1 stage1(options_.plan, processors_, random_);
    std::optional<OutputFile> save;
    if (options_.save) save.emplace(*options_.save);
    int status = 0;
    for_each_item(NumberReader(*input), console_, [&](const InputNumber& number) {
      if (const int found = run_curves_on(number, stage1, save)) status = found;
    });
    return status;
  }

  int run_curves_on(const InputNumber& number, ecm::Stage1& stage1,
                    std::optional<OutputFile>& save) {
    const DeferredSignals deferred;
    std::optional<Transcript> transcript;
    if (!options_.json && !options_.quiet) {
      transcript.emplace(console_, number, options_.plan.b1, options_.b2);
    }
    Recorder recorder(transcript, save, options_.plan.b1);
    ecm::Stage1Result result{{{}, number.value}};
    finally([&] { stage1.run(result, recorder); },
            [&] {
              transcript ? transcript->finish(result)
                         : summarise(number, ecm::Factorisation::of(result.split));
            });
    return exit_status(result);
  }

  void summarise(const InputNumber& number, const ecm::Factorisation& factors) {
    if (options_.json) return console_.print(as_json(number, factors));
    console_.print(options_.quiet ? as_list(factors) : as_equation(number, factors));
  }

  EcmOptions options_;
  Console& console_;
  Processors processors_;
  Random random_;
};

}  // namespace
}  // namespace limbsmith::app

int main(int argc, char** argv) {
  using namespace limbsmith::app;
  return run("limbsmith-ecm", argc, argv, [](const Arguments& arguments, Console& console) {
    return EcmApp(arguments, console).run();
  });
}
