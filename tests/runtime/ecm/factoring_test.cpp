#include "ecm/factorer.hpp"
#include "ecm/planning/effort.hpp"
#include "ecm/planning/odds.hpp"
#include "harness.hpp"
#include "input/expression.hpp"

namespace limbsmith::test::ecm_tests {
namespace {

std::string primes_of(std::string_view expression) {
  Random random(1);
  ecm::Factorer factorer(evaluate(expression), devices(), random);
  while (factorer.can_step()) factorer.step();
  return fmt::to_string(fmt::join(factorer.result().primes, " "));
}

TEST(EitherBackendFactorer, SplitsIntoPrimes) {
  EXPECT_EQ(primes_of("1"), "");
  EXPECT_EQ(primes_of("2"), "2");
  EXPECT_EQ(primes_of("360"), "2 2 2 3 3 5");
  EXPECT_EQ(primes_of("2^89-1"), "618970019642690137449562111");
  EXPECT_EQ(primes_of("2^101-1"), "7432339208719 341117531003194129");
}

TEST(EitherBackendFactorer, TakesRootsOfPowers) {
  EXPECT_EQ(primes_of("1000003^2"), "1000003 1000003");
  EXPECT_EQ(primes_of("1000003^3*1000033"), "1000003 1000003 1000003 1000033");
  EXPECT_EQ(primes_of("(1123047674690129*66049336315331)^2"),
            "66049336315331 66049336315331 1123047674690129 1123047674690129");
}

TEST(EitherBackendFactorer, SeparatesPrimesThatCurvesFindTogether) {
  EXPECT_EQ(primes_of("65537*65539*65543*65551*65557*65563"),
            "65537 65539 65543 65551 65557 65563");
}

TEST(Finds, TheCofactorIsWhatNoCurveFound) {
  const std::array divisors{ecm::Find{Integer(3L * 101 * 103), 1, 9},
                            ecm::Find{Integer(101L * 103), 1, 10}, ecm::Find{Integer(103), 1, 11}};
  const ecm::Split split = ecm::split_by(Integer(3L * 101 * 103), divisors);
  ASSERT_EQ(split.finds.size(), 2);
  EXPECT_EQ(split.finds[0].factor, 101);
  EXPECT_EQ(split.finds[0].curve, 10);
  EXPECT_EQ(split.finds[1].factor, 103);
  EXPECT_EQ(split.cofactor, 3);
}

TEST(Finds, ComeInTheOrderOfTheirStages) {
  const std::array divisors{ecm::Find{Integer(103), 1, 9}, ecm::Find{Integer(101), 2, 9}};
  const ecm::Split split = ecm::split_by(Integer(101L * 103 * 107), divisors);
  ASSERT_EQ(split.finds.size(), 2);
  EXPECT_EQ(split.finds[0].stage, 1);
}

TEST(Finds, AFactorThatDoesNotDivideIsALoudError) {
  const std::array divisors{ecm::Find{Integer(7)}};
  EXPECT_THROW(ecm::split_by(Integer(15), divisors), WrongResult);
}

TEST(Odds, AreCloseToGmpEcms) {
  struct Level {
    int digits;
    std::uint64_t b1;
    double curves;
  };
  for (const auto [digits, b1, curves] :
       {Level{20, 11'000, 113}, Level{30, 250'000, 538}, Level{40, 3'000'000, 2872},
        Level{50, 43'000'000, 9009}, Level{65, 850'000'000, 81676}}) {
    EXPECT_NEAR(curves * ecm::chance_of_a_find(digits, {.b1 = b1}), 1, 0.3) << digits;
  }
}

TEST(Effort, GrowsWithTheFactorAndSuitsTheBackEnd) {
  const ecm::Throughput gpu =
      ecm::Throughput::of_gpu({.busy_seconds = 5e-8, .least_seconds = 8e-6}, 132, 33792);
  const ecm::Effort on_cpu = ecm::best_effort(40, ecm::Throughput::of_cpu(512, 4));
  EXPECT_NEAR(std::log(on_cpu.bounds.b1), std::log(3e6), 0.7);
  EXPECT_FALSE(on_cpu.bounds.b2);
  for (int digits = 10; digits < ecm::kMostDigits; digits += 10) {
    const ecm::Effort effort = ecm::best_effort(digits, gpu);
    EXPECT_LT(effort.bounds.b1, ecm::best_effort(digits + 10, gpu).bounds.b1);
    EXPECT_EQ(effort.curves % 33792, 0);
    EXPECT_GE(effort.curves * ecm::chance_of_a_find(digits, effort.bounds), 1) << digits;
  }
  // A whole batch on one number needs no more than a small B1.
  EXPECT_LT(ecm::best_effort(20, gpu).bounds.b1 * 5, ecm::best_effort(20, gpu, 10000).bounds.b1);
}

TEST(Effort, TheGpusB2IsTensOfTimesB1) {
  for (std::uint64_t b1 = 1000; b1 <= ecm::kLargestB1; b1 *= 10) {
    EXPECT_NEAR(static_cast<double>(ecm::best_own_b2(b1)) / b1, 85, 65) << b1;
  }
  for (const std::uint64_t b1 : {1, 2, 10}) EXPECT_LE(ecm::best_own_b2(b1), 200 * b1);
}

}  // namespace
}  // namespace limbsmith::test::ecm_tests
