#include "dlog/solver.hpp"

#include <unistd.h>

#include <sstream>

#include "dlog/random_groups.hpp"
#include "dlog/walks/search.hpp"
#include "harness.hpp"
#include "input/expression.hpp"
#include "input/lists.hpp"
#include "numbers/factors.hpp"

namespace limbsmith::test::dlog_tests {
namespace {

using namespace dlog;

Solution solution_of(const Instance& instance, const SolverSettings& settings = {},
                     DeviceSelector& where = devices()) {
  Random random(1);
  return solve(instance, settings, where, random);
}

Instance with_answer(const Integer& n, const Integer& base, const Integer& x) {
  return {n, base, power_mod(base, x, n)};
}

std::optional<Integer> by_trial(long n, long base, long target, long low, long high) {
  long power = 1 % n;
  for (long x = 0; x <= high; ++x, power = power * base % n) {
    if (x >= low && power == target) return Integer(x);
  }
  return std::nullopt;
}

TEST(Solver, AgreesWithTrialOnEverySmallInstance) {
  const Integer far = NTL::power2_ZZ(80);
  for (const long n : {1, 2, 3, 4, 5, 6, 8, 9, 11, 12, 15, 16, 18, 21, 24, 27, 32, 35, 36}) {
    for (long base = 0; base < n; ++base) {
      for (long target = 0; target < n; ++target) {
        SCOPED_TRACE(fmt::format("{}^x = {} mod {}", base, target, n));
        const auto answer = [&](std::optional<Interval> interval) {
          const auto solution =
              solution_of({Integer(n), Integer(base), Integer(target), std::move(interval)});
          EXPECT_EQ(solution.reason.empty(), solution.answer.has_value());
          return solution.answer;
        };
        ASSERT_EQ(answer({}), by_trial(n, base, target, 0, n));
        ASSERT_EQ(answer({{Integer(1), Integer(2)}}), by_trial(n, base, target, 1, 2));
        ASSERT_EQ(answer({{Integer(3), far}}), by_trial(n, base, target, 3, 2 * n + 3));
      }
    }
  }
}

TEST(EitherBackendSolver, CasesThatOtherSolversGetWrong) {
  const auto answer = [](long n, long base, long target) {
    return solution_of({Integer(n), Integer(base), Integer(target)}).answer;
  };
  EXPECT_EQ(answer(11, 31, 7), std::nullopt);
  EXPECT_EQ(answer(6, 2, 4), 2);
  EXPECT_EQ(answer(1073, 29, 29), 1);
  EXPECT_FALSE(
      solution_of({Integer(5), Integer(3), Integer(1), {{Integer(1), Integer(2)}}}).answer);
}

TEST(EitherBackendSolver, HundredsOfSmallPrimesNeedNoSearch) {
  Integer p = evaluate("1500#") + 1;
  for (const Integer step = p - 1; !is_probable_prime(p);) p += step;
  const Integer x = evaluate("3^900");
  const Solution solution = solution_of(with_answer(p, Integer(1511), x));
  EXPECT_EQ(solution.answer, x);
  EXPECT_EQ(solution.steps, 0);
}

TEST(EitherBackendSolver, ALargePrimeSquaredNeedsNoSearchInItsOwnPrime) {
  const Integer p = evaluate("2^127-1");
  const Integer x = evaluate("5^60");
  EXPECT_EQ(solution_of(with_answer(p * p, Integer(43), x)).answer, x);
}

TEST(EitherBackendSolver, ElementsOfOneBitStillWalkAtRandom) {
  // Modulo 2^1279 - 1 the powers of two have one bit each, and their order is tiny; so ask the
  // walk.
  const Integer n = evaluate(is_built("rho", 40) ? "2^1279-1" : "2^127-1");
  const SearchProblem problem{.modulus = n,
                              .base = Integer(2),
                              .target = NTL::power2_ZZ(100),
                              .order = Integer(NTL::NumBits(n)),
                              .has_answer = true};
  Random random(1);
  EXPECT_EQ(answer(std::array{problem}, {}, devices(), random)[0].value, 100);
}

/// Two primes with subgroups of one order, so that neither the order nor ECM splits their product.
struct TwinSubgroups {
  explicit TwinSubgroups(long order_bits) {
    Random random(2);
    first = random_prime_subgroup(order_bits + 100, order_bits, random);
    second = first;
    do {
      second.modulus += 2 * first.order * random_odd(90, random);
    } while (!is_probable_prime(second.modulus));
    second.generator = power_mod(Integer(3), (second.modulus - 1) / first.order, second.modulus);
  }

  Integer modulus() const { return first.modulus * second.modulus; }

  Integer element(const Integer& x, const Integer& y) const {
    Integer value = power_mod(first.generator, x, first.modulus);
    Integer both = first.modulus;
    NTL::CRT(value, both, power_mod(second.generator, y, second.modulus), second.modulus);
    return value % both;
  }

  Instance instance(const Integer& x, const Integer& y) const {
    return {modulus(), element(Integer(1), Integer(1)), element(x, y)};
  }

  PrimeSubgroup first;
  PrimeSubgroup second;
};

TEST(EitherBackendSolver, AnOrderAloneServesAModulusThatDoesNotSplit) {
  const TwinSubgroups twins(30);
  if (!is_built("rho", 9)) GTEST_SKIP() << "no kernel is wide enough";
  Instance inside = twins.instance(Integer(123456789), Integer(123456789));
  Instance outside = twins.instance(Integer(123456789), Integer(5));
  inside.hints.order = outside.hints.order = twins.first.order;
  EXPECT_EQ(solution_of(inside).answer, 123456789);
  const Solution none = solution_of(outside);
  EXPECT_FALSE(none.answer);
  EXPECT_GT(none.miss_chance, 0);
  EXPECT_LE(none.miss_chance, 1e-9);
}

TEST(EitherBackendSolver, AnIntervalGivesItsLeastAnswerWhenTheOrderIsUnknown) {
  if (!is_built("rho", 11)) GTEST_SKIP() << "no kernel is wide enough";
  const Interval interval{evaluate("10^30"), evaluate("10^30+2^34")};
  const Integer x = interval.high - 77;
  for (const long order_bits : {24, 27, 29, 33, 70}) {
    const TwinSubgroups twins(order_bits);
    Instance instance = twins.instance(x, x);
    instance.interval = interval;
    EXPECT_EQ(solution_of(instance).answer, interval.low + (x - interval.low) % twins.first.order);
  }
  Instance beyond = TwinSubgroups(70).instance(x + 78, x + 78);
  beyond.interval = interval;
  const Solution none = solution_of(beyond);
  EXPECT_FALSE(none.answer);
  EXPECT_LE(none.miss_chance, 1e-9);
}

TEST(EitherBackendSolver, ATinyOrderIsNotMistakenForALargeOne) {
  const Interval interval{Integer(0), NTL::power2_ZZ(36)};
  const Integer n = evaluate("(2^127-1)*(2^107-1)");
  const Solution none = solution_of({n, Integer(2), Integer(3), interval});
  EXPECT_FALSE(none.answer);
  EXPECT_EQ(none.miss_chance, 0);
  EXPECT_EQ(solution_of({n, Integer(-1), Integer(-1), interval}).answer, 1);
}

TEST(Solver, ASmallAnswerIsFoundInAHopelessGroup) {
  EXPECT_EQ(solution_of(with_answer(evaluate("2^255-19"), Integer(2), Integer(4000000))).answer,
            4000000);
}

TEST(Solver, HopelessInstancesAreRefusedWithAnEstimate) {
  Random random(3);
  for (const auto& [bits, estimate] : {std::pair{200, "e+"}, {2100, "more than 1e+99 years"}}) {
    const Integer order = bits == 200 ? random_prime(bits, random) : evaluate("2^2203-1");
    Integer p = 2 * order + 1;
    while (!is_probable_prime(p)) p += 2 * order;
    const std::string refusal =
        failure_of([&] { solution_of(with_answer(p, Integer(3), order / 3)); });
    EXPECT_CONTAINS(refusal, estimate);
    EXPECT_CONTAINS(refusal, "--force");
  }
  const std::string refusal = failure_of([&] {
    solution_of(with_answer(evaluate("(2^521-1)*(2^607-1)"), Integer(3), evaluate("3^99")),
                {.factoring_timeout_seconds = 0.1});
  });
  EXPECT_CONTAINS(refusal, "the modulus has a composite factor of 1128 bits");
  EXPECT_CONTAINS(refusal, "years");
}

TEST(Solver, HintsAreChecked) {
  const auto failure = [](Hints hints) {
    return failure_of([&] {
      solution_of({Integer(101), Integer(2), Integer(3), {}, std::move(hints)});
    });
  };
  const auto list = [](std::initializer_list<long> values) {
    return std::vector<Integer>(values.begin(), values.end());
  };
  EXPECT_EQ(failure({Integer(300), list({4, 5}), list({101})}), "");
  EXPECT_EQ(failure({{}, list({2, 5})}), "");
  EXPECT_EQ(failure({{}, list({25})}), "");
  EXPECT_CONTAINS(failure({{}, list({512})}), "wrong or incomplete");
  EXPECT_CONTAINS(failure({Integer(50)}), "order is wrong");
  EXPECT_CONTAINS(failure({Integer(0)}), "must be positive");
  EXPECT_CONTAINS(failure({Integer(100), list({10})}), "no prime or prime power");
  EXPECT_CONTAINS(failure({Integer(100), list({3})}), "3 does not divide the order");
  EXPECT_CONTAINS(failure({Integer(100), list({2, 2, 2})}), "as often as it is given");
  EXPECT_CONTAINS(failure({{}, list({2, 7})}), "wrong or incomplete");
  EXPECT_CONTAINS(failure({{}, {}, list({7})}), "7 does not divide the modulus");
}

TEST(SmoothGroup, RandomOnesHaveTheirSizesAndReadBack) {
  Random random(4);
  for (const auto& [bits, smooth] : {std::pair{32, 8}, {33, 40}, {64, 31}, {255, 8}, {512, 55}}) {
    const SmoothGroup group = random_smooth_group(bits, smooth, random, devices().monitor());
    EXPECT_EQ(NTL::NumBits(group.modulus()), bits);
    for (const auto& [prime, factors] : group.primes) {
      EXPECT_EQ(2 * product(factors) + 1, prime);
      EXPECT_LE(NTL::NumBits(factors.back()), smooth);
    }
    std::istringstream text(write_group(group));
    EXPECT_EQ(write_group(read_group(text)), write_group(group));
  }
}

TEST(SmoothGroup, FaultsAreNamed) {
  const auto failure = [](const char* text) {
    std::istringstream input(text);
    return failure_of([&] { read_group(input); });
  };
  EXPECT_EQ(failure("1333 31 [3 5] 43 [2 3 7]"), "");
  EXPECT_EQ(failure("# N\n51\n3\n[]\n17\n[ ]"), "");
  EXPECT_EQ(failure("1334 31 [3 5] 43 [3 7]"), "line 1: N is not p times q");
  EXPECT_EQ(failure("1333\n33 [3 5] 43 [3 7]"), "line 2: p is not prime");
  EXPECT_CONTAINS(failure("1333 31 [3 7] 43 [3 7]"), "7 is not one of the primes of p - 1");
  EXPECT_CONTAINS(failure("1333 31 [3 5] 43 [3]"), "leave out its factor 7");
  EXPECT_CONTAINS(failure("1333 31 3 5 43 [3 7]"), "expected [");
  EXPECT_CONTAINS(failure("1333 31 [3 5] 43 [3 7"), "; a group is N p [");
  EXPECT_CONTAINS(failure("1333 31 [3 5] 43 [3 7] 9"), "more text");
}

TEST(Lists, SplitOutsideRoundBrackets) {
  EXPECT_EQ(split_list("[2, 3\t Phi(5, 2),,7][]"),
            (std::vector<std::string>{"[", "2", "3", "Phi(5, 2)", "7", "]", "[", "]"}));
}

/// Counts steps, and asks for a stop after some.
class Impatient final : public Monitor {
 public:
  explicit Impatient(double limit) : limit_(limit) {}
  double steps = 0;

 private:
  void count(double more) override { steps += more; }
  bool stop_requested() override { return steps > limit_; }

  double limit_;
};

TEST(Solver, StopsBetweenSubgroupsThatNeedNoSearch) {
  Impatient monitor(-1);
  DeviceSelector cpu(DeviceChoice::parse("cpu"), 1, monitor);
  EXPECT_THROW(solution_of({Integer(101), Integer(2), Integer(3)}, {}, cpu), Interrupted);
}

class EitherBackendState : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  std::filesystem::path path = fmt::format("{}limbsmith-{}.sqlite", testing::TempDir(), getpid());
};

/// Each run is far too short to end the search alone, and they alternate between the back ends.
TEST_F(EitherBackendState, ShortRunsAddUp) {
  Random random(5);
  const PrimeSubgroup small = random_prime_subgroup(128, 40, random);
  const PrimeSubgroup large = random_prime_subgroup(128, 100, random);
  const Integer x = evaluate("3^23");
  for (const PrimeSubgroup& group : {small, large}) {
    Instance instance = with_answer(group.modulus, group.generator, x);
    instance.hints.order = group.order;
    if (group.order == large.order) instance.interval = {Integer(0), NTL::power2_ZZ(38)};
    std::optional<Solution> solution;
    int runs = 0;
    for (; !solution && runs < 60; ++runs) {
      Impatient monitor(1e5);
      const bool on_gpu = devices().gpu_required() && runs % 2 == 0;
      DeviceSelector where(DeviceChoice::parse(on_gpu ? "gpu" : "cpu"), 2, monitor);
      State state({path}, "job");
      failure_of([&] { solution = solve(instance, {{.state = &state}}, where, random); });
    }
    EXPECT_GT(runs, 1);
    ASSERT_TRUE(solution);
    EXPECT_EQ(solution->answer, x);

    Impatient counter(0);
    DeviceSelector cpu(DeviceChoice::parse("cpu"), 1, counter);
    State state({path}, "job");
    EXPECT_EQ(solution_of(instance, {{.state = &state}}, cpu).answer, x);
    EXPECT_EQ(counter.steps, 0);
  }
}

/// A card makes so many points that a small table keeps few of them. A CPU makes far fewer.
TEST_F(EitherBackendState, OtherHardwareMakesEnoughPointsForTheStoredThinning) {
  Random random(6);
  const SearchProblem problem = random_prime_subgroup(64, 40, random).random_problem(random);
  State state({path}, "job");
  const auto resumed_rarity = [&](std::uint32_t stored, int thinning, std::uint32_t wanted) {
    state.save_search(problem, {{1, 1024, kTagsToAChoice / stored}, thinning, 0, {}}, {}, 0);
    const Search search(problem, WalkDesign{2, 64, kTagsToAChoice / wanted}, 1 << 16, &state);
    return search.plan().design().rarity();
  };
  EXPECT_EQ(resumed_rarity(8, 0, 512), 512);
  EXPECT_EQ(resumed_rarity(8, 2, 512), 128);
  EXPECT_EQ(resumed_rarity(8, 10, 512), 8);
  EXPECT_EQ(resumed_rarity(512, 3, 8), 8);
}

TEST_F(EitherBackendState, OnlyPrimesThatTookCurvesAreKept) {
  const Integer p(1'000'003);
  const Integer q(2'000'003);
  for (const bool is_first_run : {true, false}) {
    State state({path}, "job");
    const SolverSettings settings{.search = {.state = &state},
                                  .factoring_timeout_seconds = is_first_run ? 60.0 : -1.0};
    Random random(1);
    SolverContext context(settings, devices(), random);
    EXPECT_EQ(context.factor(6 * p * q, [](const Integer&) { return false; }).rest, 1);
    EXPECT_EQ(state.primes(), (std::set{p, q}));
  }
}

TEST_F(EitherBackendState, AStoredOutcomeThatIsWrongIsRefused) {
  Random random(7);
  const SearchProblem logarithm = random_prime_subgroup(64, 30, random).random_problem(random);
  SearchProblem order = logarithm;
  order.kind = SearchProblem::Kind::kOrder;
  order.width = *logarithm.order;
  const auto failure = [&](const SearchProblem& problem, const std::optional<Integer>& value) {
    State state({path}, "job");
    state.save_outcome(problem, {value});
    return failure_of([&] { answer({&problem, 1}, {.state = &state}, devices(), random); });
  };
  EXPECT_EQ(failure(order, logarithm.order), "");
  EXPECT_CONTAINS(failure(order, Integer(0)), "is damaged");
  EXPECT_CONTAINS(failure(logarithm, Integer(1)), "is damaged");
  EXPECT_CONTAINS(failure(logarithm, std::nullopt), "is damaged");
}

}  // namespace
}  // namespace limbsmith::test::dlog_tests
