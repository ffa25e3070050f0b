#include "ecm/trial.hpp"

namespace limbsmith::test::ecm_tests {
namespace {

using namespace ecm;

Bounds stage1_to(std::uint64_t b1) { return {.b1 = b1, .b2 = 0}; }

TEST(EitherBackendStage1, ResiduesAreGmpEcms) {
  int rows = 0;
  for (const Row& row : vectors("ecm_stage1")) {
    const Integer n = from_digits(row.at("n"));
    if (!fits(n)) continue;
    ++rows;
    EXPECT_EQ(Trial(n, one_curve(row)).lines.at(0).residue.x, from_digits(row.at("x")))
        << row.at("note");
  }
  EXPECT_GT(rows, 0);
}

TEST(EitherBackendStage1, AnExtendedResidueIsThatOfOneRun) {
  for (const Row& row : vectors("ecm_stage1")) {
    const Integer n = from_digits(row.at("n"));
    if (!fits(n)) continue;
    Plan part = one_curve(row);
    const Plan whole{.bounds = part.bounds};
    part.bounds.b1 = part.bounds.b1 / 3 + 1;
    EXPECT_EQ(Trial({Trial(n, part).sequel()}, whole).lines.at(0).residue.x,
              from_digits(row.at("x")))
        << row.at("note");
  }
}

TEST(EitherBackendStage1, FindsWhatB1ReachesAndNoMore) {
  for (const Row& row : vectors("ecm_factors")) {
    const Integer n = from_digits(row.at("n"));
    if (!fits(n)) continue;
    Plan plan = one_curve(row);
    const auto finds = Trial(n, plan).split().finds;
    ASSERT_EQ(finds.size(), row.at("stage") == "1" ? 1 : 0) << row.at("note");
    if (finds.empty()) continue;
    EXPECT_EQ(finds[0].factor, from_digits(row.at("factor")));
    if (row.at("note").find("b1 is") != std::string::npos) {
      --plan.bounds.b1;
      EXPECT_TRUE(Trial(n, plan).split().finds.empty());
    }
  }
}

TEST(EitherBackendStage1, EveryCurveOfManyBatchesMatchesItsOwnRun) {
  const Integer n = NTL::power2_ZZ(89) - 1;
  Plan plan{.bounds = stage1_to(60), .first_sigma = 0xFFFFFFFF - 700, .curves = 701, .batch = 300};
  const Trial all(n, plan);
  ASSERT_EQ(all.lines.size(), 701);
  plan.batch = 1;
  EXPECT_EQ(all.residues(), Trial(n, plan, one_cpu()).residues());
}

TEST(EitherBackendStage1, ManyNumbersInABatchMatchTheirOwnRuns) {
  Random random(2);
  std::vector<Job> jobs;
  for (long i = 0; i < 300; ++i) jobs.push_back({random_prime(70 + i % 3 * 25 + i % 7, random)});
  const Plan plan{.bounds = stage1_to(50), .first_sigma = 9, .curves = 3, .batch = 100};
  std::vector<std::string> expected;
  for (const Job& job : jobs) {
    std::ranges::move(Trial(job.n, plan, one_cpu()).residues(), std::back_inserter(expected));
  }
  ASSERT_EQ(expected.size(), 900);
  const std::vector<std::string> together = Trial(jobs, plan).residues();
  EXPECT_EQ(std::multiset(together.begin(), together.end()),
            std::multiset(expected.begin(), expected.end()));
}

TEST(EitherBackendStage1, FindsOfManyCurvesStayApart) {
  const Integer n = (NTL::power2_ZZ(718) + 1) / 5;
  if (!fits(n)) GTEST_SKIP() << "no kernel is wide enough";
  const Trial run(n, {.bounds = {.b1 = 40, .b2 = 48}, .first_sigma = 2016, .curves = 3000});
  ASSERT_GE(run.split().finds.size(), 2);
  Integer all = run.split().cofactor;
  for (const Find& find : run.split().finds) {
    EXPECT_TRUE(is_probable_prime(find.factor)) << find.factor;
    all *= find.factor;
  }
  EXPECT_EQ(all, n);
}

TEST(EitherBackendStage1, TinyNumbersEnd) {
  const Plan plan{.bounds = {.b1 = 100}, .first_sigma = 7, .curves = 20};
  EXPECT_EQ(Trial(Integer(1), plan).jobs[0].whole_in_stage, 0);
  for (const long prime : {2, 3, 101}) {
    EXPECT_EQ(Trial(Integer(prime), plan).jobs[0].whole_in_stage, 1) << prime;
  }
  const Split eight = Trial(Integer(8), plan).split();
  EXPECT_EQ(eight.finds.size(), 2);
  EXPECT_EQ(eight.cofactor, 2);
}

TEST(EitherBackendStage1, ASquareYieldsItsRoot) {
  const Integer square(1000003L * 1000003);
  const Split split = Trial(square, {.bounds = stage1_to(2000), .curves = 50}).split();
  ASSERT_EQ(split.finds.size(), 1);
  EXPECT_EQ(split.finds[0].factor, 1000003);
  EXPECT_EQ(split.cofactor, 1000003);
}

TEST(EitherBackendStage1, ACurveThatDividesByZeroFindsThatPrimeAndGoesOn) {
  const Integer rest = (NTL::power2_ZZ(61) - 1) * (NTL::power2_ZZ(31) - 1);
  const Plan plan{.bounds = stage1_to(20), .param = 0, .first_sigma = 1000003, .curves = 1};
  const Trial run(1000003 * rest, plan);
  EXPECT_EQ(run.split().finds.at(0).factor, 1000003);
  ASSERT_EQ(run.lines.size(), 1);
  EXPECT_EQ(run.residues(), Trial(rest, plan).residues());
}

TEST(Stage1, TheGeneralLadderFollowsALongFirstPiece) {
  // That piece takes minutes, so a point stands in for its result.
  const Integer n = NTL::power2_ZZ(61) - 1;
  const std::uint64_t done = end_of_piece(0, 1 << 30);
  const CurveName curve{3, Integer(5)};
  Job job{.n = n, .bounds = stage1_to(done + 1000), .first_curve = curve};
  const ecm::Batch batch{{&job, n, 0, 1}};
  const auto backend = make_cpu_backend(1);
  const Stage2Limits limits;
  BatchRun run(batch, *backend, false, limits, 1);
  std::vector cells(kLastingCells, Column{1, {1}});
  cells[kLowX].words = {77};
  run.restore({{done}, cells});
  ScalarPieces pieces;
  run.finish(pieces, [](double /*curves*/) {});

  const Trial resumed({Job{n, {{curve, Integer(77)}}, done}}, {.bounds = job.bounds});
  EXPECT_EQ(backend->value(kLowX, 0), resumed.lines.at(0).residue.x * backend->value(kLowZ, 0) % n);
  EXPECT_NE(backend->value(kLowZ, 0), 0);
}

TEST(Plan, OutOfRangeIsRefused) {
  const auto failure = [](const Plan& plan) {
    return failure_of([&] { Trial(Integer(1001), plan); });
  };
  EXPECT_CONTAINS(failure({}), "B1 must be");
  EXPECT_CONTAINS(failure({.bounds = stage1_to(kLargestB1 + 1)}), "B1 must be");
  EXPECT_CONTAINS(failure({.bounds = stage1_to(10), .curves = 0}), "number of curves");
  EXPECT_CONTAINS(failure({.bounds = stage1_to(10), .first_sigma = 0xFFFFFFFF, .curves = 2}),
                  "largest sigma");
}

TEST(ScalarPieces, EachIsAQuotientOfLeastCommonMultiples) {
  std::vector<Integer> lcms{Integer(1)};
  for (long bound = 1; bound <= 12000; ++bound) {
    lcms.push_back(lcms.back() * (bound / NTL::GCD(lcms.back() % bound, bound)));
  }
  ScalarPieces pieces;
  for (const std::uint64_t done : {0, 1, 2, 3, 4, 8, 23, 24, 25, 4912, 4913}) {
    for (const std::uint64_t end : {1, 2, 3, 4, 9, 24, 25, 4912, 4913, 4919, 12000}) {
      if (end < done) continue;
      ASSERT_EQ(from_words(pieces.between(done, end, [] {}).words), lcms[end] / lcms[done])
          << done << " to " << end;
    }
  }
}

TEST(ScalarPieces, NoneOutgrowsMemory) {
  EXPECT_EQ(end_of_piece(0, 260'000'000), 260'000'000);
  for (const std::uint64_t b1 : {850'000'000ULL, 10'000'000'000ULL}) {
    for (std::uint64_t done = 0; done < b1;) {
      const std::uint64_t end = end_of_piece(done, b1);
      ASSERT_TRUE(end > done && end <= b1 && end - done <= 1 << 29);
      done = end;
    }
  }
}

}  // namespace
}  // namespace limbsmith::test::ecm_tests
