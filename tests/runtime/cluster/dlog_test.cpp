#include "cluster/local_cluster.hpp"
#include "cluster/packing.hpp"
#include "dlog/random_groups.hpp"
#include "dlog/ranks/request.hpp"
#include "dlog/walks/backend.hpp"
#include "dlog/walks/scheduler.hpp"
#include "dlog/walks/search.hpp"
#include "ecm/trial.hpp"

namespace limbsmith::test::cluster_tests {
namespace {

using cluster::pack;
using cluster::unpack;
using dlog::Outcome;
using dlog::PointBatch;
using dlog::SearchProblem;

std::vector<SearchProblem> logarithms(std::size_t count, long order_bits) {
  Random random(order_bits);
  const dlog::PrimeSubgroup group = dlog::random_prime_subgroup(64, order_bits, random);
  std::vector<SearchProblem> problems(count);
  for (SearchProblem& problem : problems) problem = group.random_problem(random);
  return problems;
}

SearchProblem kangaroos(const Integer& x, long width_bits) {
  SearchProblem problem = logarithms(1, 53)[0];
  problem.kind = SearchProblem::Kind::kKangaroo;
  problem.target = power_mod(problem.base, x, problem.modulus);
  problem.width = NTL::power2_ZZ(width_bits);
  problem.has_answer = false;
  return problem;
}

/// Even the smallest search is worth all ranks.
std::vector<Outcome> answer_on(LocalCluster& ranks, const std::vector<SearchProblem>& problems,
                               dlog::State* state = nullptr, std::uint64_t seed = 1) {
  Random random(seed);
  return dlog::answer(problems,
                      {.state = state,
                       .coordinator = ranks.coordinator(),
                       .shortest_launch_seconds = 0,
                       .least_seconds_to_a_rank = 0,
                       .walks = 2 * dlog::kWalksToAGroup * ranks.coordinator()->size()},
                      ranks.devices(), random);
}

/// Passes on just the replies to one kind of request.
Taps replies_to(dlog::Request::Kind kind, const Taps::Tap& tap) {
  const auto kinds = std::make_shared<std::map<int, dlog::Request::Kind>>();
  return {[=](int rank, std::string& body) { (*kinds)[rank] = unpack<dlog::Request>(body).kind; },
          [=](int rank, std::string& body) {
            if (kinds->at(rank) == kind) tap(rank, body);
          }};
}

TEST(EitherBackendDlogRanks, SmallProblemsGoWholeToFreeRanks) {
  const std::vector<SearchProblem> problems = logarithms(40, 28);
  std::map<int, std::size_t> answered;
  LocalCluster ranks(
      3, replies_to(dlog::Request::Kind::kAnswer, [&](int rank, std::string& body) {
        answered[rank] += unpack<std::vector<Outcome>>(body).size();
        if (rank != 1) return;
        ranks.hold_until([&] { return answered[0] + answered[1] + answered[2] == 40; });
      }));
  const std::vector<Outcome> outcomes = answer_on(ranks, problems);
  for (std::size_t i = 0; i < problems.size(); ++i) {
    const SearchProblem& problem = problems[i];
    EXPECT_EQ(power_mod(problem.base, outcomes[i].value.value(), problem.modulus), problem.target);
  }
  EXPECT_LT(answered[1], 10);
}

/// It counts the point batches that rank 0 has read before the collision, which no clock decides.
/// Ranks that each searched alone would take 1.7 times the steps. The mean's error is 5%.
TEST(DlogRanks, ThreeRanksNeedAboutTheStepsOfOne) {
  const std::vector<SearchProblem> problems = logarithms(120, 28);
  std::map<int, std::deque<double>> unanswered;
  double steps = 0;
  Taps taps = replies_to(dlog::Request::Kind::kWalk, [&](int rank, std::string& body) {
    unanswered[rank].push_back(unpack<PointBatch>(body).steps);
  });
  taps.task = [&, inner = taps.task](int rank, std::string& body) {
    unanswered[rank].clear();
    inner(rank, body);
  };
  taps.update = [&](int rank, std::string& body) {
    if (unpack<dlog::Ack>(body).search_is_over) return;
    steps += unanswered[rank].front();
    unanswered[rank].pop_front();
  };
  LocalCluster ranks(3, taps);
  std::uint64_t seed = 0;
  for (const SearchProblem& problem : problems) answer_on(ranks, {problem}, nullptr, ++seed);
  EXPECT_NEAR(steps / dlog::total_steps(problems), 1, 0.3);
}

TEST(DlogRanks, ASearchTakesOnlyTheRanksThatItsTableHasWorkFor) {
  const auto ranks_with = [](std::size_t memory) {
    std::set<int> walking;
    {
      LocalCluster ranks(4, {.task = [&](int rank, std::string& body) {
                           if (unpack<dlog::Request>(body).kind == dlog::Request::Kind::kWalk)
                             walking.insert(rank);
                         }});
      Random random(1);
      dlog::answer(
          logarithms(1, 32),
          {.memory = memory, .coordinator = ranks.coordinator(), .least_seconds_to_a_rank = 0},
          ranks.devices(), random);
    }
    return walking.size();
  };
  EXPECT_EQ(ranks_with(1 << 20), 4);
  EXPECT_EQ(ranks_with(1 << 16), 2);
  EXPECT_EQ(ranks_with(1 << 15), 0);  // rank 0 needs no task to work alone
}

TEST(DlogRanks, ARankThatStallsDoesNotHoldTheAnswerBack) {
  const std::vector<SearchProblem> problems = logarithms(1, 32);
  bool answered = false;
  LocalCluster ranks(2, replies_to(dlog::Request::Kind::kWalk, [&](int rank, std::string&) {
                       if (rank == 1) ranks.hold_until([&] { return answered; });
                     }));
  EXPECT_TRUE(answer_on(ranks, problems)[0].value);
  ranks.tapped([&] { answered = true; });
}

TEST(EitherBackendDlogRanks, AHerdFindsAnAnswerOrGivesUp) {
  LocalCluster ranks(3);
  EXPECT_EQ(answer_on(ranks, {kangaroos(Integer(123456789), 30)})[0].value, 123456789);
  const Outcome none = answer_on(ranks, {kangaroos(NTL::power2_ZZ(50), 30)})[0];
  EXPECT_FALSE(none.value);
  EXPECT_GT(none.miss_chance, 0);
  EXPECT_LE(none.miss_chance, dlog::Search::kMissChance);
}

TEST(Search, KangaroosThatRunAheadOfTheirHerdProveLess) {
  const auto steps_to_give_up = [](double share_of_the_first_half) {
    dlog::Search search(kangaroos(Integer(1), 20),
                        dlog::WalkDesign{1, 64, dlog::kTagsToAChoice / 8}, 1 << 26, nullptr);
    for (std::uint64_t point = 1; !search.outcome(); ++point) {
      search.count(8);
      search.add({point, {}});
      const double steps = 8.0 * static_cast<double>(point);
      search.allow_for_unequal_speeds(
          {{32, steps * (1 - share_of_the_first_half)}, {32, steps * share_of_the_first_half}});
      search.give_up_if_hopeless();
    }
    return search.outcome()->steps;
  };
  // Half of a herd lays half of the tracks, so each of its steps has half of the chance.
  EXPECT_NEAR(steps_to_give_up(1) / steps_to_give_up(0.5), 2, 0.01);
}

TEST(EitherBackendDlogRanks, AnyNumberOfRanksGoesOnWithTheWholeHerd) {
  const TemporaryFolder folder;
  dlog::State state({folder / "state"}, "a test");
  const SearchProblem problem = kangaroos(NTL::power2_ZZ(51), 50);
  dlog::SearchRecord before;
  for (const int size : {3, 2, 4}) {
    std::set<int> heard;
    LocalCluster ranks(size, replies_to(dlog::Request::Kind::kWalk, [&](int rank, std::string&) {
                         heard.insert(rank);
                         std::ssize(heard) == size ? ranks.stop() : ranks.hold_until_stopped();
                       }));
    EXPECT_THROW(answer_on(ranks, {problem}, &state, size), Interrupted);
    const dlog::SearchRecord record = state.search(problem).value();
    ASSERT_EQ(record.walks.size(), record.design.walks);
    double walked = 0;
    for (const dlog::Path& path : record.walks) {
      for (const std::uint64_t count : path.counts) walked += static_cast<double>(count);
    }
    EXPECT_EQ(walked, record.steps);
    EXPECT_GT(record.steps, before.steps);
    if (before.steps > 0) {
      EXPECT_EQ(record.design.walks, before.design.walks);
    }
    before = record;
  }
}

TEST(DlogRanks, AStoredHerdWithMoreWalksThanStepsIsRefused) {
  const TemporaryFolder folder;
  dlog::State state({folder / "state"}, "a test");
  const SearchProblem problem = kangaroos(Integer(1), 20);
  state.save_search(problem, {{1, 1 << 12, dlog::kTagsToAChoice / 8}, 0, 0, {}}, {}, 0);
  LocalCluster ranks(2);
  EXPECT_CONTAINS(failure_of([&] { answer_on(ranks, {problem}, &state); }), "state is damaged");
}

TEST(DlogRanks, ARankWithWrongPointsIsNamedAndNoneOfThemIsKept) {
  constexpr std::uint64_t kMark = 0xBAD;
  const TemporaryFolder folder;
  dlog::State state({folder / "state"}, "a test");
  const SearchProblem problem = logarithms(1, 53)[0];
  // The sample will mostly miss the first wrong point, which then reaches the table.
  int point_batches = 0;
  LocalCluster ranks(3, replies_to(dlog::Request::Kind::kWalk, [&](int rank, std::string& body) {
                       auto point_batch = unpack<PointBatch>(body);
                       if (rank != 2 || point_batch.points.empty()) return;
                       if (++point_batches > 1) point_batch.points.resize(1);
                       point_batch.points[0].path.seed = kMark;
                       body = pack(point_batch);
                     }));
  Random random(1);
  const dlog::SearchSettings settings{
      .state = &state, .coordinator = ranks.coordinator(), .rarity = 16};
  EXPECT_CONTAINS(failure_of([&] {
                    dlog::answer({&problem, 1}, settings, ranks.devices(), random);
                  }),
                  "rank 2 on node2 gave a wrong result: a distinguished point");
  ASSERT_TRUE(state.search(problem));
  state.read_points(problem,
                    [&](const dlog::StoredPoint& point) { ASSERT_NE(point.path.seed, kMark); });
}

TEST(Search, ACollisionWithAWrongPointNamesItsSender) {
  const SearchProblem problem = logarithms(1, 28)[0];
  dlog::Search search(problem, dlog::WalkDesign{1, 32, 1}, 1 << 16, nullptr);
  const dlog::Path path{5, {1, 2}};
  std::array<std::uint32_t, 2> words{};
  to_words(words, search.plan().point_at(path));
  search.add({dlog::fingerprint(words), {6, {}}}, 7);
  try {
    search.add({dlog::fingerprint(words), path}, 8);
    ADD_FAILURE() << "the wrong point passed";
  } catch (const dlog::WrongPoint& wrong) {
    EXPECT_EQ(wrong.sender, 7);
  }
}

TEST(DlogRanks, ARankWithAWrongAnswerOrAWrongDenialIsNamed) {
  for (const std::optional<Integer>& claim :
       {std::optional(Integer(1)), std::optional<Integer>()}) {
    LocalCluster ranks(2,
                       replies_to(dlog::Request::Kind::kAnswer, [&](int rank, std::string& body) {
                         auto outcomes = unpack<std::vector<Outcome>>(body);
                         if (rank == 1) outcomes[0].value = claim;
                         body = pack(outcomes);
                       }));
    EXPECT_CONTAINS(failure_of([&] { answer_on(ranks, logarithms(12, 28)); }),
                    "rank 1 on node1 gave a wrong result");
  }
}

}  // namespace
}  // namespace limbsmith::test::cluster_tests
