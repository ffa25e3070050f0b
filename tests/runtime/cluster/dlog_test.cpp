#include "cluster/local_cluster.hpp"
#include "cluster/packing.hpp"
#include "dlog/random_groups.hpp"
#include "dlog/ranks/errand.hpp"
#include "dlog/walks/backend.hpp"
#include "dlog/walks/scheduler.hpp"
#include "dlog/walks/search.hpp"
#include "ecm/trial.hpp"

namespace limbsmith::test {
namespace {

using cluster::pack;
using cluster::unpack;
using dlog::Outcome;
using dlog::Question;
using dlog::Sighting;

std::vector<Question> logarithms(std::size_t count, long order_bits) {
  Random random(order_bits);
  const dlog::PrimeSubgroup group = dlog::random_prime_subgroup(64, order_bits, random);
  std::vector<Question> questions(count);
  for (Question& question : questions) question = group.random_question(random);
  return questions;
}

Question kangaroos(const Integer& x, long width_bits) {
  Question question = logarithms(1, 53)[0];
  question.kind = Question::Kind::kKangaroo;
  question.target = power_mod(question.base, x, question.modulus);
  question.width = NTL::power2_ZZ(width_bits);
  question.has_answer = false;
  return question;
}

/// Even the smallest search is worth all ranks.
std::vector<Outcome> answer_on(LocalCluster& ranks, const std::vector<Question>& questions,
                               dlog::State* state = nullptr, std::uint64_t seed = 1) {
  Random random(seed);
  return dlog::answer(questions,
                      {.state = state,
                       .crew = ranks.crew(),
                       .shortest_launch_seconds = 0,
                       .least_seconds_to_a_rank = 0,
                       .walks = 2 * dlog::kWalksToAGroup * ranks.crew()->size()},
                      ranks.processors(), random);
}

/// Passes on just the replies to one kind of errand.
Taps replies_to(dlog::Errand::Kind kind, const Taps::Tap& tap) {
  const auto kinds = std::make_shared<std::map<int, dlog::Errand::Kind>>();
  return {[=](int rank, std::string& body) { (*kinds)[rank] = unpack<dlog::Errand>(body).kind; },
          [=](int rank, std::string& body) {
            if (kinds->at(rank) == kind) tap(rank, body);
          }};
}

TEST(EitherBackendDlogRanks, SmallQuestionsGoWholeToFreeRanks) {
  const std::vector<Question> questions = logarithms(40, 28);
  std::map<int, std::size_t> answered;
  LocalCluster ranks(
      3, replies_to(dlog::Errand::Kind::kAnswer, [&](int rank, std::string& body) {
        answered[rank] += unpack<std::vector<Outcome>>(body).size();
        if (rank != 1) return;
        ranks.hold_until([&] { return answered[0] + answered[1] + answered[2] == 40; });
      }));
  const std::vector<Outcome> outcomes = answer_on(ranks, questions);
  for (std::size_t i = 0; i < questions.size(); ++i) {
    const Question& question = questions[i];
    EXPECT_EQ(power_mod(question.base, outcomes[i].value.value(), question.modulus),
              question.target);
  }
  EXPECT_LT(answered[1], 10);
}

/// It counts the sightings that rank 0 has read before the collision, which no clock decides.
/// Ranks that each searched alone would take 1.7 times the steps. The mean's error is 5%.
TEST(DlogRanks, ThreeRanksNeedAboutTheStepsOfOne) {
  const std::vector<Question> questions = logarithms(120, 28);
  std::map<int, std::deque<double>> unanswered;
  double steps = 0;
  Taps taps = replies_to(dlog::Errand::Kind::kWalk, [&](int rank, std::string& body) {
    unanswered[rank].push_back(unpack<Sighting>(body).steps);
  });
  taps.order = [&, inner = taps.order](int rank, std::string& body) {
    unanswered[rank].clear();
    inner(rank, body);
  };
  taps.remark = [&](int rank, std::string& body) {
    if (unpack<dlog::Receipt>(body).search_is_over) return;
    steps += unanswered[rank].front();
    unanswered[rank].pop_front();
  };
  LocalCluster ranks(3, taps);
  std::uint64_t seed = 0;
  for (const Question& question : questions) answer_on(ranks, {question}, nullptr, ++seed);
  EXPECT_NEAR(steps / dlog::total_steps(questions), 1, 0.3);
}

TEST(DlogRanks, ASearchTakesOnlyTheRanksThatItsTableHasWorkFor) {
  const auto ranks_with = [](std::size_t memory) {
    std::set<int> walking;
    {
      LocalCluster ranks(4, {.order = [&](int rank, std::string& body) {
                           if (unpack<dlog::Errand>(body).kind == dlog::Errand::Kind::kWalk)
                             walking.insert(rank);
                         }});
      Random random(1);
      dlog::answer(logarithms(1, 32),
                   {.memory = memory, .crew = ranks.crew(), .least_seconds_to_a_rank = 0},
                   ranks.processors(), random);
    }
    return walking.size();
  };
  EXPECT_EQ(ranks_with(1 << 20), 4);
  EXPECT_EQ(ranks_with(1 << 16), 2);
  EXPECT_EQ(ranks_with(1 << 15), 0);  // rank 0 needs no order to work alone
}

TEST(DlogRanks, ARankThatStallsDoesNotHoldTheAnswerBack) {
  const std::vector<Question> questions = logarithms(1, 32);
  bool answered = false;
  LocalCluster ranks(2, replies_to(dlog::Errand::Kind::kWalk, [&](int rank, std::string&) {
                       if (rank == 1) ranks.hold_until([&] { return answered; });
                     }));
  EXPECT_TRUE(answer_on(ranks, questions)[0].value);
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
  const Scratch folder;
  dlog::State state({folder / "state"}, "a test");
  const Question question = kangaroos(NTL::power2_ZZ(51), 50);
  dlog::SearchRecord before;
  for (const int size : {3, 2, 4}) {
    std::set<int> heard;
    LocalCluster ranks(size, replies_to(dlog::Errand::Kind::kWalk, [&](int rank, std::string&) {
                         heard.insert(rank);
                         std::ssize(heard) == size ? ranks.stop() : ranks.hold_until_stopped();
                       }));
    EXPECT_THROW(answer_on(ranks, {question}, &state, size), Interrupted);
    const dlog::SearchRecord record = state.search(question).value();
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
  const Scratch folder;
  dlog::State state({folder / "state"}, "a test");
  const Question question = kangaroos(Integer(1), 20);
  state.save_search(question, {{1, 1 << 12, dlog::kTagsToAChoice / 8}, 0, 0, {}}, {}, 0);
  LocalCluster ranks(2);
  EXPECT_CONTAINS(failure_of([&] { answer_on(ranks, {question}, &state); }), "state is damaged");
}

TEST(DlogRanks, ARankWithWrongPointsIsNamedAndNoneOfThemIsKept) {
  constexpr std::uint64_t kMark = 0xBAD;
  const Scratch folder;
  dlog::State state({folder / "state"}, "a test");
  const Question question = logarithms(1, 53)[0];
  // The sample will mostly miss the first wrong point, which then reaches the table.
  int sightings = 0;
  LocalCluster ranks(3, replies_to(dlog::Errand::Kind::kWalk, [&](int rank, std::string& body) {
                       auto sighting = unpack<Sighting>(body);
                       if (rank != 2 || sighting.points.empty()) return;
                       if (++sightings > 1) sighting.points.resize(1);
                       sighting.points[0].path.seed = kMark;
                       body = pack(sighting);
                     }));
  Random random(1);
  const dlog::SearchSettings settings{.state = &state, .crew = ranks.crew(), .rarity = 16};
  EXPECT_CONTAINS(failure_of([&] {
                    dlog::answer({&question, 1}, settings, ranks.processors(), random);
                  }),
                  "rank 2 on node2 gave a wrong result: a distinguished point");
  ASSERT_TRUE(state.search(question));
  state.read_points(question,
                    [&](const dlog::StoredPoint& point) { ASSERT_NE(point.path.seed, kMark); });
}

TEST(Search, ACollisionWithAWrongPointNamesItsSender) {
  const Question question = logarithms(1, 28)[0];
  dlog::Search search(question, dlog::WalkDesign{1, 32, 1}, 1 << 16, nullptr);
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
    LocalCluster ranks(2, replies_to(dlog::Errand::Kind::kAnswer, [&](int rank, std::string& body) {
                         auto outcomes = unpack<std::vector<Outcome>>(body);
                         if (rank == 1) outcomes[0].value = claim;
                         body = pack(outcomes);
                       }));
    EXPECT_CONTAINS(failure_of([&] { answer_on(ranks, logarithms(12, 28)); }),
                    "rank 1 on node1 gave a wrong result");
  }
}

}  // namespace
}  // namespace limbsmith::test
