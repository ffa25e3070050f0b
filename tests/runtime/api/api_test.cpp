// The public calls, as a program that has only their headers would use them.

#include <pthread.h>

#include <atomic>
#include <future>
#include <limbsmith/batch.hpp>
#include <limbsmith/dlog.hpp>
#include <limbsmith/factor.hpp>

#include "harness.hpp"

namespace limbsmith::test::api_tests {
namespace {

using namespace std::chrono_literals;
using Numbers = std::vector<mpz_class>;

mpz_class two_to(int exponent) { return mpz_class(1) << exponent; }

ContextOptions on_the_back_end() {
  return {.device = devices().gpu_required() ? "gpu" : "cpu", .threads = 2, .seed = 1};
}

const mpz_class kHard = (two_to(89) - 1) * (two_to(107) - 1) * (two_to(127) - 1) * 1000003 * 12;
/// A safe prime of 64 bits.
const DlogProblem kSlow{.modulus = two_to(64) - 1469, .base = 4, .target = 9};

TEST(ApiOnEitherBackend, OneContextServesEveryCall) {
  Context context(on_the_back_end());
  const Factorisation factors = factor(context, 12 * (two_to(67) - 1));
  EXPECT_EQ(factors.primes, (Numbers{2, 2, 3, 193707721, 761838257287}));
  EXPECT_TRUE(factors.complete() && !factors.finds.empty());
  EXPECT_EQ(factor(context, 1).primes, Numbers());

  const mpz_class p = 2 * mpz_class(1'000'151) + 1;
  const mpz_class target = Batch(context).power(16, 765432, p)[0];
  EXPECT_EQ(discrete_log(context, {p, 16, target}).answer, 765432);
  EXPECT_EQ(discrete_log(context, {101, 2, -41, {{-10, 10}}}).answer, -5);
  const DlogResult none = discrete_log(context, {p, 16, -1});
  EXPECT_FALSE(none.answer || none.reason.empty());
}

TEST(Api, BadInputIsRefusedAndTheContextGoesOn) {
  Context context({.device = "cpu"});
  EXPECT_THROW(factor(context, 0), RefusedInput);
  EXPECT_THROW(factor(context, -15), RefusedInput);
  EXPECT_THROW(discrete_log(context, {-7, 2, 3}), RefusedInput);
  EXPECT_THROW(discrete_log(context, {.modulus = 101, .base = 2, .target = 3, .order = 7}),
               RefusedInput);
  EXPECT_THROW(discrete_log(context, {101, 2, 3}, {.memory = 1}), RefusedInput);
  EXPECT_EQ(discrete_log(context, {101, 2, 3}).answer, 69);
  EXPECT_THROW(Context({.device = "cuda"}), std::runtime_error);
}

TEST(Api, AStoppedFactorisationKeepsWhatItFound) {
  Context context({.device = "cpu", .threads = 2});
  std::stop_source stop;
  const auto stop_at_a_find = [&](const Factorisation& known) {
    if (!known.finds.empty()) stop.request_stop();
  };
  try {
    factor(context, kHard, {{.stop = stop.get_token()}, stop_at_a_find});
    FAIL() << "it was not stopped";
  } catch (const FactoringStopped& stopped) {
    EXPECT_EQ(stopped.so_far().primes, (Numbers{2, 2, 3, 1000003}));
    EXPECT_EQ(stopped.so_far().cofactor() * 12 * 1000003, kHard);
  }
  EXPECT_EQ(factor(context, 15).primes, (Numbers{3, 5}));
}

TEST(Api, ProgressIsReportedAndEveryCallCanBeStoppedFromThere) {
  std::stop_source stop;
  std::string task;
  Context context({.device = "cpu", .threads = 2, .on_progress = [&](const Progress& progress) {
                     if (progress.done == 0) return;
                     task = progress.task;
                     stop.request_stop();
                   }});
  EXPECT_THROW(discrete_log(context, kSlow, {{.stop = stop.get_token()}}), Stopped);
  EXPECT_EQ(task, "collision search");
  stop = {};
  const Numbers many(100'000, two_to(4000));
  EXPECT_THROW(Batch(context, stop.get_token()).power(3, many, two_to(4001) - 1), Stopped);
  EXPECT_EQ(task, "batch call");
}

TEST(Api, ACallThatMeetsItsTimeLimitGoesOnTheNextTime) {
  setenv("LIMBSMITH_STATE_DELAY", "0.001", 1);
  Context context({.device = "cpu", .threads = 2});
  std::filesystem::path saved;
  std::filesystem::path resumed;
  const RunOptions run{.time_limit = 0.3s, .on_resume = [&](const auto& file) { resumed = file; }};
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(resumed, "");
    try {
      factor(context, kHard, {run});
    } catch (const Stopped& stopped) {
      saved = stopped.saved_in();
    }
  }
  unsetenv("LIMBSMITH_STATE_DELAY");
  EXPECT_TRUE(std::filesystem::exists(saved));
  EXPECT_EQ(resumed, saved);
}

TEST(ApiOnEitherBackend, ThreadsMayShareAContextOrHaveTheirOwnAndNothingForks) {
  static std::atomic<int> forks = 0;
  ASSERT_EQ(pthread_atfork([] { ++forks; }, nullptr, nullptr), 0);
  Context shared(on_the_back_end());
  const auto work = [&](int thread) {
    Context own(on_the_back_end());
    Context& context = thread % 2 == 0 ? shared : own;
    const mpz_class large = two_to(89) - 1;
    return factor(context, large * 761838257287).primes == Numbers{761838257287, large} &&
           discrete_log(context, {two_to(61) - 1, 37, 37 * 37}).answer == 2;
  };
  std::vector<std::future<bool>> results(6);
  for (int i = 0; i < std::ssize(results); ++i)
    results[i] = std::async(std::launch::async, work, i);
  for (auto& result : results) EXPECT_TRUE(result.get());
  EXPECT_EQ(forks, 0);
}

}  // namespace
}  // namespace limbsmith::test::api_tests
