#include "ecm/stage1.hpp"

#include "ecm/save_file.hpp"
#include "gpu/field.hpp"
#include "harness.hpp"
#include "numbers/factors.hpp"

namespace limbsmith::test {
namespace {

using namespace ecm;

struct Trial final : Stage1Listener {
  Trial(const Integer& n, const Stage1Plan& plan, Processors& where = processors())
      : result{{{}, n}} {
    Random random(1);
    Stage1(plan, where, random).run(result, *this);
  }

  void on_batch(const Batch& batch) override {
    for (const auto& [sigma, x] : batch.residues) EXPECT_TRUE(residues.emplace(sigma, x).second);
  }

  Stage1Result result;
  std::map<std::uint32_t, Integer> residues;
};

bool fits(const Integer& n) { return serves("ecm", gpu::words_needed(n, gpu::Form::kLazy)); }

Stage1Plan one_curve(const Row& row, long b1_change = 0) {
  return {.b1 = std::stoull(row.at("b1")) + b1_change,
          .first_sigma = std::stoul(row.at("sigma")),
          .curves = 1};
}

TEST(EitherBackendStage1, ResiduesAreGmpEcms) {
  int rows = 0;
  for (const Row& row : vectors("ecm_stage1")) {
    const Integer n = from_digits(row.at("n"));
    if (!fits(n)) continue;
    ++rows;
    const Stage1Plan plan = one_curve(row);
    EXPECT_EQ(Trial(n, plan).residues[*plan.first_sigma], from_digits(row.at("x")))
        << row.at("note");
  }
  EXPECT_GT(rows, 0);
}

TEST(EitherBackendStage1, FindsWhatB1ReachesAndNoMore) {
  for (const Row& row : vectors("ecm_factors")) {
    const Integer n = from_digits(row.at("n"));
    if (!fits(n)) continue;
    const auto finds = Trial(n, one_curve(row)).result.split.finds;
    ASSERT_EQ(finds.size(), row.at("stage") == "1" ? 1 : 0) << row.at("note");
    if (finds.empty()) continue;
    EXPECT_EQ(finds[0].factor, from_digits(row.at("factor")));
    if (row.at("note").find("b1 is") != std::string::npos) {
      EXPECT_TRUE(Trial(n, one_curve(row, -1)).result.split.finds.empty());
    }
  }
}

TEST(EitherBackendStage1, EveryCurveOfManyBatchesMatchesItsOwnRun) {
  const Integer n = NTL::power2_ZZ(89) - 1;
  const Trial all(n, {.b1 = 60, .first_sigma = 0xFFFFFFFF - 700, .curves = 701, .gpu_batch = 300});
  ASSERT_EQ(all.residues.size(), 701);
  Monitor silent;
  Processors cpu(DeviceChoice::parse("cpu"), 1, silent);
  for (const auto& [sigma, x] : all.residues) {
    ASSERT_EQ(Trial(n, {.b1 = 60, .first_sigma = sigma}, cpu).residues[sigma], x) << sigma;
  }
}

TEST(EitherBackendStage1, FindsOfManyCurvesStayApart) {
  const Integer n = (NTL::power2_ZZ(718) + 1) / 5;
  if (!fits(n)) GTEST_SKIP() << "no kernel is wide enough";
  const Trial run(n, {.b1 = 40, .first_sigma = 2016, .curves = 3000});
  const Split& split = run.result.split;
  ASSERT_GE(split.finds.size(), 2);
  Integer all = split.cofactor;
  for (const Find& find : split.finds) {
    EXPECT_TRUE(is_probable_prime(find.factor)) << find.factor;
    all *= find.factor;
  }
  EXPECT_EQ(all, n);
}

TEST(EitherBackendStage1, TinyNumbersEnd) {
  const Stage1Plan plan{.b1 = 100, .first_sigma = 7, .curves = 20};
  EXPECT_FALSE(Trial(Integer(1), plan).result.found_whole);
  for (const long prime : {2, 3, 101}) {
    EXPECT_TRUE(Trial(Integer(prime), plan).result.found_whole) << prime;
  }
  const Split eight = Trial(Integer(8), plan).result.split;
  EXPECT_EQ(eight.finds.size(), 2);
  EXPECT_EQ(eight.cofactor, 2);
}

TEST(EitherBackendStage1, ASquareYieldsItsRoot) {
  const Split split = Trial(Integer(1000003L * 1000003), {.b1 = 2000, .curves = 50}).result.split;
  ASSERT_EQ(split.finds.size(), 1);
  EXPECT_EQ(split.finds[0].factor, 1000003);
  EXPECT_EQ(split.cofactor, 1000003);
}

TEST(Stage1, RefusesPlansOutOfRange) {
  const auto failure = [](const Stage1Plan& plan) {
    return failure_of([&] { Trial(Integer(1001), plan); });
  };
  EXPECT_CONTAINS(failure({.b1 = 0}), "B1 must be");
  EXPECT_CONTAINS(failure({.b1 = kLargestB1 + 1}), "B1 must be");
  EXPECT_CONTAINS(failure({.b1 = 10, .curves = 0}), "number of curves");
  EXPECT_CONTAINS(failure({.b1 = 10, .first_sigma = 0xFFFFFFFF, .curves = 2}), "largest sigma");
}

/// Gives the right points, and then spoils them.
class Faulty final : public Backend {
 public:
  Faulty(std::unique_ptr<Backend> honest, std::function<void(std::uint32_t&)> spoil)
      : honest_(std::move(honest)), spoil_(std::move(spoil)) {}

  std::size_t batch_size() const override { return 1; }

  Points multiply(Curves curves, const StepCounter& count) override {
    Points points = honest_->multiply(curves, count);
    for (std::uint32_t& word : points.coordinates) spoil_(word);
    return points;
  }

 private:
  std::unique_ptr<Backend> honest_;
  std::function<void(std::uint32_t&)> spoil_;
};

TEST(SpotCheck, CatchesWrongAndUnwrittenPoints) {
  const Integer n = NTL::power2_ZZ(127) - 1;
  const Scalar scalar(lcm_up_to(100));
  const auto failure = [&](const std::function<void(std::uint32_t&)>& spoil) {
    auto faulty = std::make_unique<Faulty>(make_cpu_backend(n, scalar, 1), spoil);
    const auto checked = with_spot_checks(std::move(faulty), n, scalar);
    return failure_of([&] { checked->multiply({5, 4}, [](double /*steps*/) {}); });
  };
  EXPECT_EQ(failure([](std::uint32_t& /*word*/) {}), "");
  EXPECT_CONTAINS(failure([](std::uint32_t& word) { word ^= 1; }), "disagree");
  EXPECT_CONTAINS(failure([](std::uint32_t& word) { word = 0; }), "disagree");
}

TEST(SaveFile, HasGmpEcmsFieldsAndChecksum) {
  const std::array residues{CurveValue{4000000000, from_digits("123456789abcdef01", 16)}};
  EXPECT_EQ(save_lines(NTL::power2_ZZ(89) - 1, 11000, residues, "Test"),
            "METHOD=ECM; PARAM=3; SIGMA=4000000000; B1=11000; N=618970019642690137449562111; "
            "X=0x123456789abcdef01; CHECKSUM=4154002757; PROGRAM=Test;\n");
}

}  // namespace
}  // namespace limbsmith::test
