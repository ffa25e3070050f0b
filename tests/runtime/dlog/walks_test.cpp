#include <algorithm>

#include "dlog/random_groups.hpp"
#include "dlog/walks/backend.hpp"
#include "dlog/walks/point_table.hpp"
#include "dlog/walks/scheduler.hpp"
#include "harness.hpp"

namespace limbsmith::test::dlog_tests {
namespace {

using namespace dlog;

/// For each slot, its first distinguished points, with the steps that led to each.
using Trails = std::vector<std::vector<std::pair<Integer, std::vector<std::uint64_t>>>>;

constexpr std::size_t kTrailLength = 5;
constexpr std::uint32_t kSilentSearch = 1;

Trails walk(const Plan& plan, Placement where, int depth, std::size_t buffer_points) {
  const Multisets multisets(depth);
  const auto backend =
      make_backend(plan.problem().modulus, multisets, {kWalksToAGroup, 2, buffer_points}, where, 2);
  TableData tables(plan, multisets, backend->words());
  backend->add_search(0, tables);
  tables.threshold = 0;
  backend->add_search(kSilentSearch, tables);
  std::vector<Label> labels;
  for (std::uint32_t slot = 0; slot < kWalksToAGroup; ++slot) {
    labels.push_back(
        {{slot * 0x9E3779B97F4A7C15, {slot, 0, 0, 0, 0, 0, 0, 1ULL << slot}}, 0, slot});
  }
  backend->start(labels);

  Trails trails(kWalksToAGroup);
  std::uint64_t steps = 0;
  while (std::ranges::any_of(trails, [](auto& trail) { return trail.size() < kTrailLength; })) {
    const LaunchOutput output = backend->launch(40);
    EXPECT_LE(output.size(), buffer_points);
    steps += output.steps[0] + output.steps[kSilentSearch];
    for (std::size_t i = 0; i < output.size(); ++i) {
      const Label label = output.label(i);
      if (trails[label.slot].size() == kTrailLength) continue;
      if (trails[label.slot].empty() && label.slot % 8 == 0) output.verify(i, plan);
      trails[label.slot].push_back(
          {from_words(output.point(i)), {label.path.counts, std::end(label.path.counts)}});
    }
    for (Label label : backend->labels()) {  // or they could keep the buffer from the others
      if (trails[label.slot].size() < kTrailLength || label.search == kSilentSearch) continue;
      label.search = kSilentSearch;
      backend->start({&label, 1});
    }
  }
  for (const Label& label : backend->labels()) {
    for (int j = 0; j < kMultipliers; ++j) {
      steps -= label.path.counts[j] - labels[label.slot].path.counts[j];
    }
  }
  EXPECT_EQ(steps, 0) << "the count of steps differs from the walks' own";
  return trails;
}

Plan plan_modulo(const Integer& n, Random& random) {
  const SearchProblem problem{.modulus = n,
                              .base = random_below(n, random),
                              .target = random_below(n, random),
                              .order = random_odd(100, random)};
  return {problem, {random(), kWalksToAGroup, kTagsToAChoice / 50}};
}

Placement under_test(const Integer& n) {
  return devices().place(WorkEstimate::on_gpu(kWalkKernel, words_for(NTL::NumBits(n))));
}

TEST(EitherBackendWalk, TracedTagsFollowTheOneMultiplyWalk) {
  Random random(1);
  for (const long bits : {64, 96, 127, 129, 256, 384, 512, 768, 1024, 1536}) {
    if (!is_built("rho", words_for(bits))) continue;
    for (const Integer& n : {NTL::power2_ZZ(bits) - 189, random_odd(bits, random)}) {
      const Plan plan = plan_modulo(n, random);
      const Trails plain = walk(plan, {}, 1, 1000);
      for (const int depth : {1, 2, 6}) {
        ASSERT_TRUE(walk(plan, under_test(n), depth, 1000) == plain) << n << ", depth " << depth;
      }
    }
  }
}

TEST(GpuWalk, EveryFieldFollowsTheCpusWalkThroughAFullBuffer) {
  Random random(4);
  for (const Placement& where : every_field("rho")) {
    const gpu::FieldShape& field = where.image->field;
    const Plan plan = plan_modulo(random_odd(long{kWordBits} * field.words, random), random);
    ASSERT_TRUE(walk(plan, where, 3, 29) == walk(plan, {}, 3, 1000))
        << field.words << " words, " << field.name();
  }
}

TEST(EitherBackendWalk, AFullBufferLosesNoPoint) {
  Random random(2);
  const Plan plan = plan_modulo(random_odd(120, random), random);
  const Placement where = under_test(plan.problem().modulus);
  EXPECT_TRUE(walk(plan, where, 4, 7) == walk(plan, where, 4, 1000));
}

TEST(Walk, AWrongPointFailsItsCheck) {
  Random random(3);
  const Plan plan = plan_modulo(random_odd(128, random), random);
  LaunchOutput output{4, std::vector<std::uint32_t>(LaunchOutput::record_words(4)), {}};
  output.records[LaunchOutput::kLabelWords] = 1;  // the empty path's point
  EXPECT_NO_THROW(output.verify(0, plan));
  output.records[2] = 1;  // one step that was never taken
  EXPECT_THROW(output.verify(0, plan), WrongResult);
}

/// The integers modulo 2^32 under addition, where traced tags are far off, as real ones are only
/// once in millions of steps.
struct NoisyField {
  using Value = std::uint32_t;
  using Stored = std::uint32_t;
  using Buffer = std::vector<std::uint32_t>*;

  static bool leads() { return true; }
  static Value zero() { return 0; }
  static void load(Value& r, const Stored* values, std::size_t at) { r = values[at]; }
  static void mul(Value& r, Value a, Value b) { r = a + b; }
  static std::uint32_t fraction_error() { return 1 << 24; }

  static std::uint32_t fraction(Value x, const std::uint32_t* products, std::size_t row) {
    const std::uint32_t point = x + products[row];
    return fingerprint({&point, 1}) - fingerprint({&x, 1}) / 2 % fraction_error();
  }

  static bool write_point(Buffer points, Value x, const Label& /*label*/) {
    points->push_back(x);
    return true;
  }
};

TEST(Walk, TagsNearABoundaryDoNotPartWalks) {
  const auto points = [](int depth) {
    const Multisets multisets(depth);
    std::vector<std::uint32_t> sums{0};
    for (const auto [parent, j] : std::span(multisets.origins).subspan(1)) {
      sums.push_back(sums[parent] + 2654435761U * (j * j * j + 1));
    }
    std::vector<std::uint32_t> found;
    NoisyField field;
    NoisyField::Value x = 1;
    Label label{};
    Walk<NoisyField>::advance(field, {nullptr, sums.data(), sums.data(), kTagsToAChoice / 20},
                              multisets.successors.data(), depth, 20000, &found, x, label);
    found.resize(500);
    return found;
  };
  EXPECT_NE(points(1).back(), 0);
  EXPECT_EQ(points(5), points(1));
}

TEST(Walk, ARoundMustBeAbleToCountItsSteps) {
  for (const int depth : {0, kMostDepth + 1}) EXPECT_THROW(Multisets{depth}, Error);
}

TEST(PointTable, ThinsItselfToStayWithinItsMemory) {
  PointTable table(100 * PointTable::kBytesToAPoint, 0);
  const auto point = [](std::uint32_t i) { return StoredPoint{fingerprint({&i, 1}), {i, {}}}; };
  for (std::uint32_t i = 1; i <= 10000; ++i) {
    ASSERT_FALSE(table.insert(point(i)));
    ASSERT_LE(table.points().size(), 100);
  }
  ASSERT_GT(table.points().size(), 25);
  for (const StoredPoint& kept : std::vector(table.points().begin(), table.points().end())) {
    EXPECT_EQ(table.insert({kept.fingerprint, {}}), kept.path);
  }
}

Integer solved(const SearchProblem& problem, const SearchSettings& settings, Random& random) {
  return answer(std::array{problem}, settings, devices(), random)[0].value.value();
}

TEST(EitherBackendSearch, WalksInCyclesWithoutPointsStartAgain) {
  Random random(4);
  const PrimeSubgroup group = random_prime_subgroup(96, 14, random);
  std::vector<SearchProblem> problems(10);
  std::ranges::generate(problems, [&] { return group.random_problem(random); });
  // Cycles are some 70 steps long, so most searches need several starts to meet a point twice.
  const SearchSettings settings{.walks = kWalksToAGroup, .rarity = 500};
  double most_steps = 0;
  for (const Outcome& outcome : answer(problems, settings, devices(), random)) {
    EXPECT_TRUE(outcome.value);
    most_steps = std::max(most_steps, outcome.steps);
  }
  EXPECT_GT(most_steps, 30 * *settings.rarity * kWalksToAGroup);
}

TEST(EitherBackendSearch, EndsWithATinyBufferAndTableAndCommonPoints) {
  Random random(5);
  const PrimeSubgroup group = random_prime_subgroup(96, 28, random);
  const SearchProblem problem = group.random_problem(random);
  const Integer x = solved(problem, {.memory = 4096, .buffer_points = 16, .rarity = 2}, random);
  EXPECT_EQ(power_mod(group.generator, x, group.modulus), problem.target);
}

/// Were they all to run at once, some would have no room for a point of their cycle.
TEST(Search, ManySearchesEndInLittleMemory) {
  Random random(8);
  const PrimeSubgroup group = random_prime_subgroup(64, 24, random);
  std::vector<SearchProblem> problems(64);
  std::ranges::generate(problems, [&] { return group.random_problem(random); });
  DeviceSelector many(DeviceChoice::parse("cpu"), 1024, devices().monitor());
  const SearchSettings settings{
      .memory = 1 << 13, .shortest_launch_seconds = 0, .walks = kWalksToAGroup};
  double steps = 0;
  for (const Outcome& outcome : answer(problems, settings, many, random)) steps += outcome.steps;
  EXPECT_LT(steps, 10 * total_steps(problems));
}

TEST(EitherBackendSearch, OrdersBeyond92BitsAndKangaroosAtBothEnds) {
  Random random(6);
  const PrimeSubgroup group = random_prime_subgroup(128, 110, random);
  const Integer width = NTL::power2_ZZ(30);
  for (const Integer& x : {Integer(0), width / 3, width}) {
    const SearchProblem problem{SearchProblem::Kind::kKangaroo,
                                group.modulus,
                                group.generator,
                                power_mod(group.generator, x, group.modulus),
                                group.order,
                                width};
    EXPECT_EQ(solved(problem, {}, random), x);
  }

  // No search of that size can end, but its collisions must mean the right thing.
  const Integer x = random_below(group.order, random);
  const Plan plan({.modulus = group.modulus,
                   .base = group.generator,
                   .target = power_mod(group.generator, x, group.modulus),
                   .order = group.order},
                  {1, kWalksToAGroup, 1});
  const auto& [u, v] = plan.multipliers()[0];
  EXPECT_GT(NTL::NumBits(u), 92);
  EXPECT_EQ(plan.conclude({0, {1}}, {0, {0}})->value.value() * v % group.order, -u % group.order);
}

/// The bound is checked where misses are common enough to count, on the hardest answer.
TEST(Search, KangaroosMissLessOftenThanTheBoundSays) {
  constexpr int kTrials = 600;
  constexpr double kBound = 0.1;
  Random random(7);
  const PrimeSubgroup group = random_prime_subgroup(64, 50, random);
  const SearchProblem problem{SearchProblem::Kind::kKangaroo,
                              group.modulus,
                              group.generator,
                              Integer(1),
                              group.order,
                              NTL::power2_ZZ(26)};
  const SearchSettings settings{
      .shortest_launch_seconds = 0, .walks = kWalksToAGroup, .rarity = 16};
  const Plan plan(problem, {0, *settings.walks, kTagsToAChoice / 16});
  int late = 0;
  for (int i = 0; i < kTrials; ++i) {
    const Outcome outcome = answer(std::array{problem}, settings, devices(), random)[0];
    ASSERT_EQ(outcome.value, 0);
    late += plan.miss_chance(outcome.steps, *settings.rarity) < kBound;
  }
  EXPECT_LT(late, kBound * kTrials);
}

}  // namespace
}  // namespace limbsmith::test::dlog_tests
