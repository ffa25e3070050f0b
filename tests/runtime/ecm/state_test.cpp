#include <fstream>

#include "ecm/trial.hpp"

namespace limbsmith::test::ecm_tests {
namespace {

using namespace ecm;

/// Ends a run when it reports for the `calls`-th time, as a signal does or as a crash.
class FaultInjector final : public Monitor {
 public:
  struct Crash {};

  void arm(int calls, bool crash) {
    calls_ = calls;
    crash_ = crash;
  }

  double curves = 0;

 private:
  void count(double steps) override { curves += steps; }

  bool stop_requested() override {
    if (--calls_ != 0) return false;
    if (crash_) throw Crash{};
    return true;
  }

  int calls_ = 0;
  bool crash_ = false;
};

std::string outcome_of(const Trial& trial) {
  std::string text = fmt::to_string(fmt::join(trial.residues(), "\n"));
  for (const Job& job : trial.jobs) {
    for (const Find& find : job.split.finds) {
      text += fmt::format("\n{} in {} by {}", find.factor, find.stage, find.name.text());
    }
  }
  return text;
}

/// Breaks the run at each point where that is possible, in turn, and lets another finish it.
void expect_unbroken_results(const std::vector<Job>& jobs, const Plan& plan, bool crash) {
  FaultInjector injector;
  DeviceSelector broken(DeviceChoice::parse(devices().gpu_required() ? "gpu" : "cpu"), 1, injector);
  const std::string expected = outcome_of(Trial(jobs, plan));
  ASSERT_NE(expected.find(" in 2 by "), std::string::npos);
  for (int calls = 1;; calls += 1 + calls / 4) {
    const TemporaryFolder folder;
    injector.arm(calls, crash);
    try {
      EXPECT_EQ(outcome_of(Trial(jobs, plan, broken, &folder)), expected);
      EXPECT_GT(calls, 5);
      return;
    } catch (const Interrupted&) {
    } catch (const FaultInjector::Crash&) {
    }
    ASSERT_EQ(outcome_of(Trial(jobs, plan, devices(), &folder)), expected) << calls;
  }
}

/// Curve 2 finds 9593931911 in stage 2, at the prime 409.
Plan three_batches() {
  return {.bounds = {.b1 = 300, .b2 = 3000},
          .first_sigma = 1549361766,
          .curves = 3,
          .batch = 2,
          .limits = {.fewest_blocks = 4},
          .own_stage2 = true};
}

std::vector<Job> two_numbers() {
  const Integer rough = NTL::power2_ZZ(61) - 1;
  return {{9593931911 * rough * (NTL::power2_ZZ(31) - 1)}, {NTL::power2_ZZ(107) - 1}};
}

TEST(EitherBackendCheckpoints, AnInterruptedRunEndsAsAnUnbrokenOne) {
  expect_unbroken_results(two_numbers(), three_batches(), false);
}

TEST(EitherBackendCheckpoints, ACrashRepeatsNoSaveLine) {
  Plan plan = three_batches();
  plan.own_stage2 = false;
  expect_unbroken_results(two_numbers(), plan, true);
}

TEST(EitherBackendCheckpoints, AnExtensionGoesOnAfterACrash) {
  Plan first = three_batches();
  first.bounds = {.b1 = 20, .b2 = 0};
  Plan second = three_batches();
  second.checkpoint_seconds = 0;
  second.limits = {};
  expect_unbroken_results({Trial(two_numbers()[0].n, first).sequel()}, second, true);
}

TEST(Checkpoints, WorkIsNotDoneTwice) {
  Plan plan = three_batches();
  plan.bounds = {.b1 = 5000, .b2 = 500'000};
  plan.curves = 1;
  plan.limits.fewest_blocks = 100;
  plan.checkpoint_seconds = 0;
  for (const int calls : {3, 25}) {  // one in each stage
    const TemporaryFolder folder;
    FaultInjector injector;
    DeviceSelector broken(DeviceChoice::parse("cpu"), 1, injector);
    injector.arm(calls, true);
    EXPECT_THROW(Trial({two_numbers()[1]}, plan, broken, &folder), FaultInjector::Crash);
    EXPECT_GT(injector.curves, calls == 3 ? 0 : 0.6);
    EXPECT_EQ(Trial({two_numbers()[1]}, plan, broken, &folder).lines.size(), 1);
    EXPECT_NEAR(injector.curves, 1, 0.015);
  }
}

TEST(Checkpoints, ABackEndThatRefusesANumberLeavesItsBatch) {
  struct Unfit final : Monitor, JobListener {
    void note(std::string_view /*choice_of_back_end*/) override { throw Refused("too wide"); }
    void on_refusal(std::string_view cause) override { refusal = cause; }
    std::string refusal;
  } unfit;
  const Plan plan{.bounds = {.b1 = 5000, .b2 = 0}, .first_sigma = 7, .curves = 1};
  Job job = two_numbers()[1];
  const TemporaryFolder folder;
  FaultInjector injector;
  DeviceSelector broken(DeviceChoice::parse("cpu"), 1, injector);
  injector.arm(3, false);
  EXPECT_THROW(Trial({job}, plan, broken, &folder), Interrupted);
  EXPECT_GT(injector.curves, 0.001);

  DeviceSelector refusing(DeviceChoice::parse("cpu"), 1, unfit);
  job.listener = &unfit;
  EXPECT_EQ(Trial({job}, plan, refusing, &folder).lines.size(), 0);
  EXPECT_EQ(unfit.refusal, "too wide");
  EXPECT_EQ(Trial({job}, plan, broken, &folder).lines.size(), 1);
  EXPECT_NEAR(injector.curves, 1, 0.0005);
}

TEST(Checkpoints, ALineThatACrashCutShortIsWrittenAgain) {
  const TemporaryFolder folder;
  FaultInjector injector;
  DeviceSelector broken(DeviceChoice::parse("cpu"), 1, injector);
  injector.arm(1, true);
  EXPECT_THROW(Trial(two_numbers(), three_batches(), broken, &folder), FaultInjector::Crash);
  std::ofstream(folder / "save", std::ios::app) << "METHOD=ECM; PAR";
  EXPECT_EQ(Trial(two_numbers(), three_batches(), one_cpu(), &folder).residues(),
            Trial(two_numbers(), three_batches(), one_cpu()).residues());
}

}  // namespace
}  // namespace limbsmith::test::ecm_tests
