#include "cluster/local_cluster.hpp"
#include "cluster/packing.hpp"
#include "ecm/ranks/checks.hpp"
#include "ecm/ranks/request.hpp"
#include "ecm/trial.hpp"

namespace limbsmith::test::cluster_tests {
namespace {

using cluster::pack;
using cluster::unpack;
using ecm::Response;

const Integer kM61 = NTL::power2_ZZ(61) - 1;
const Integer kM107 = NTL::power2_ZZ(107) - 1;

ecm::Plan ten_batches() {
  return {.bounds = {.b1 = 200, .b2 = 0}, .first_sigma = 7, .curves = 20, .batch = 2};
}

std::multiset<std::string> residues_of(const Trial& trial) {
  const std::vector<std::string> residues = trial.residues();
  return {residues.begin(), residues.end()};
}

Trial on_ranks(LocalCluster& ranks, const std::vector<ecm::Job>& jobs, const ecm::Plan& plan,
               const TemporaryFolder* folder = nullptr) {
  return {jobs, plan, ranks.devices(), folder, ranks.coordinator()};
}

TEST(EitherBackendEcmRanks, EveryCurveRunsOnceAndGivesTheResidueOfOneProcess) {
  std::size_t curves = 0;
  LocalCluster ranks(3, {.task = [&](int, std::string& body) {
                       for (const auto& job : unpack<ecm::Request>(body).jobs) curves += job.curves;
                     }});
  const auto expect_same = [&](const std::vector<ecm::Job>& jobs, const ecm::Plan& plan) {
    const Trial alone(jobs, plan);
    ranks.tapped([&] { curves = 0; });
    EXPECT_EQ(residues_of(on_ranks(ranks, jobs, plan)), residues_of(alone));
    ranks.tapped([&] { EXPECT_EQ(curves, alone.lines.size()); });
    return alone.sequel();
  };
  ecm::Plan plan = ten_batches();
  const ecm::Job saved = expect_same({{kM107}}, plan);
  plan.batch.reset();
  plan.bounds.b2 = 2000;
  expect_same({saved}, plan);  // stage 2 alone
  plan.bounds.b1 = 300;
  plan.own_stage2 = true;
  expect_same({saved}, plan);
  plan.curves = 3;
  for (plan.param = 0; plan.param <= ecm::kFastParam; ++plan.param) {
    expect_same({{kM107}, {NTL::NextPrime(kM107 + 1)}, {NTL::NextPrime(kM107 * 3)}}, plan);
  }
}

TEST(EitherBackendEcmRanks, FindsComeFromBothStagesAndLaterBatchesHaveTheCofactor) {
  std::vector<Integer> moduli;
  LocalCluster ranks(
      2, {.task = [&](int, std::string& body) {
        moduli.push_back(unpack<ecm::Request>(body).jobs[0].n);
        // So the find comes before the rest of the curves have been dealt.
        if (unpack<ecm::Request>(body).jobs[0].first_curve.sigma == 1549361769) {
          ranks.hold_until([&] { return std::ranges::count(moduli, kM61 * kM61) > 0; });
        }
      }});
  // The first curve finds 9593931911 in stage 2.
  const ecm::Plan plan{
      .bounds = {.b1 = 300, .b2 = 3000}, .first_sigma = 1549361768, .curves = 8, .batch = 1};
  const Trial trial = on_ranks(ranks, {{9593931911 * kM61 * kM61}}, plan);
  ASSERT_EQ(trial.split().finds.size(), 1);
  EXPECT_EQ(trial.split().finds[0].stage, 2);
  EXPECT_EQ(trial.split().cofactor, kM61 * kM61);
  EXPECT_EQ(trial.jobs[0].done.count(), 8);
  EXPECT_GE(std::ranges::count(moduli, kM61 * kM61), 5);
}

TEST(EcmRanks, ASlowRankHoldsNobodyBackAndAStopKeepsWhatTheOthersDid) {
  const TemporaryFolder folder;
  int ended = 0;
  LocalCluster ranks(3, {.task =
                             [&](int rank, std::string&) {
                               if (rank != 1) return;
                               ranks.hold_until([&] { return ended == 9; });
                               ranks.stop();
                               throw Interrupted();
                             },
                         .reply =
                             [&](int, std::string& body) {
                               ended += unpack<Response>(body).kind == Response::Kind::kEnd ? 1 : 0;
                             }});
  EXPECT_THROW(on_ranks(ranks, {{kM107}}, ten_batches(), &folder), Interrupted);

  std::vector<std::string> assigned;
  LocalCluster fewer(2, {.task = [&](int, std::string& body) {
                       assigned.push_back(unpack<ecm::Request>(body).jobs[0].first_curve.text());
                     }});
  EXPECT_EQ(residues_of(on_ranks(fewer, {{kM107}}, ten_batches(), &folder)),
            residues_of(Trial(kM107, ten_batches())));
  EXPECT_EQ(assigned, std::vector<std::string>{"sigma=3:9"});
}

TEST(EitherBackendEcmRanks, AnyNumberOfRanksGoesOnWithEachRunningBatch) {
  ecm::Plan plan = ten_batches();
  plan.bounds.b1 = 2000;
  plan.checkpoint_seconds = 0;
  for (const int later_ranks : {1, 2, 4}) {
    const TemporaryFolder folder;
    int begun = 0;
    const auto stop_at_first_checkpoint = [&](LocalCluster& ranks, std::string& body) {
      if (unpack<Response>(body).kind != Response::Kind::kCheckpoint) return;
      ++begun == 3 ? ranks.stop() : ranks.hold_until_stopped();
      throw Interrupted();  // or it might end its batch before it hears of the stop
    };
    LocalCluster ranks(
        3, {.reply = [&](int, std::string& body) { stop_at_first_checkpoint(ranks, body); }});
    EXPECT_THROW(on_ranks(ranks, {{kM107}}, plan, &folder), Interrupted);

    int resumed = 0;
    LocalCluster later(later_ranks, {.task = [&](int, std::string& body) {
                         resumed += unpack<ecm::Request>(body).snapshot ? 1 : 0;
                       }});
    cluster::Coordinator* const coordinator = later_ranks > 1 ? later.coordinator() : nullptr;
    EXPECT_EQ(residues_of(Trial({{kM107}}, plan, devices(), &folder, coordinator)),
              residues_of(Trial(kM107, plan)));
    EXPECT_EQ(resumed, later_ranks > 1 ? 3 : 0);
  }
}

/// Rank 2's first batch is changed on its way there or back. Nothing of it may be kept.
void expect_caught(const std::function<void(ecm::Request&)>& change_request,
                   const std::function<void(ecm::Snapshot&)>& change_snapshot) {
  const TemporaryFolder folder;
  const auto order = [&](int rank, std::string& body) {
    auto request = unpack<ecm::Request>(body);
    if (rank == 2) change_request(request);
    body = pack(request);
  };
  const auto reply = [&](int rank, std::string& body) {
    auto response = unpack<Response>(body);
    if (rank == 2 && response.snapshot) change_snapshot(*response.snapshot);
    body = pack(response);
  };
  ecm::Plan plan = ten_batches();
  plan.curves = 6;
  LocalCluster ranks(3, {order, reply});
  EXPECT_CONTAINS(failure_of([&] { on_ranks(ranks, {{kM107}}, plan, &folder); }),
                  "rank 2 on node2 gave a wrong result");
  EXPECT_EQ(residues_of(Trial({{kM107}}, plan, devices(), &folder)),
            residues_of(Trial(kM107, plan)));
}

TEST(EcmRanks, ARankWithWrongResiduesIsNamed) {
  const auto honest = [](auto& /*unchanged*/) {};
  expect_caught(honest, [](ecm::Snapshot& sent) { sent.cells[ecm::kLowX].words.back() ^= 1; });
  expect_caught(honest, [](ecm::Snapshot& sent) { sent.cells[ecm::kLowZ].words.pop_back(); });
  expect_caught(honest, [](ecm::Snapshot& sent) {
    for (ecm::Column& column : sent.cells) std::ranges::fill(column.words, 0);
  });
  expect_caught([](ecm::Request& request) { ++request.jobs[0].first_curve.sigma; }, honest);
  // Its ladders are sound, and only the audit sees that they have skipped the prime 199.
  expect_caught([](ecm::Request& request) { request.jobs[0].bounds.b1 = 198; },
                [](ecm::Snapshot& sent) { sent.position.b1_done = 200; });
}

TEST(EitherBackendEcmRanks, NoHonestRankIsBlamedForCurvesThatBreakDown) {
  LocalCluster ranks(2);
  std::vector<ecm::Job> jobs;
  for (long n = 3; n < 200; n += 2) jobs.push_back({Integer(n)});
  ecm::Plan plan{.bounds = {.b2 = 0}, .first_sigma = 6, .curves = 12, .batch = 300};
  for (plan.param = 0; plan.param <= ecm::kFastParam; ++plan.param) {
    for (const int b1 : {1, 30}) {
      plan.bounds.b1 = b1;
      EXPECT_EQ(failure_of([&] { on_ranks(ranks, jobs, plan); }), "") << plan.param << " " << b1;
    }
  }
}

/// A second piece of stage 1 climbs from the end of the first, which only the snapshot knows.
TEST(LadderCheck, FollowsTheBaseOfALaterPiece) {
  constexpr std::uint64_t kEndOfFirstPiece = 1 << 24;
  ecm::Job job{.n = kM107, .bounds = {.b1 = 50, .b2 = 0}, .first_curve = {0, Integer(9)}};
  const ecm::Batch batch{{&job, job.n, 0, 1}};
  const auto backend = ecm::make_cpu_backend(1);
  const ecm::Stage2Limits limits;
  ecm::ScalarPieces pieces;
  ecm::BatchRun first(batch, *backend, false, limits, 1);
  first.finish(pieces, [](double) {});
  job.saved = {{job.first_curve, first.output().x[0], first.output().z[0]}};
  job.bounds = {.b1_done = 50, .b1 = 100, .b2 = 0};
  ecm::BatchRun second(batch, *backend, false, limits, 1);
  second.finish(pieces, [](double) {});
  ecm::Snapshot snapshot = second.snapshot();

  job.saved.clear();
  job.bounds = {.b1 = ecm::kLargestB1};
  Random random(1);
  snapshot.position = {kEndOfFirstPiece, 5};
  EXPECT_NO_THROW(ecm::check_ladders(batch, snapshot, 1, 1, random));
  snapshot.position = {kEndOfFirstPiece, 0};
  EXPECT_THROW(ecm::check_ladders(batch, snapshot, 1, 1, random), WrongResult);
}

}  // namespace
}  // namespace limbsmith::test::cluster_tests
