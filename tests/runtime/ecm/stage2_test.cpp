#include <csignal>
#include <numeric>

#include "ecm/stages/stage2_program.hpp"
#include "ecm/trial.hpp"

namespace limbsmith::test::ecm_tests {
namespace {

using namespace ecm;

TEST(EitherBackendStage2, FindsTheFactorOfEachVector) {
  for (const bool own_stage2 : {true, false}) {
    for (const Row& row : vectors("ecm_factors")) {
      const Integer n = from_digits(row.at("n"));
      if (!fits(n) || row.at("stage") != "2") continue;
      Plan plan = one_curve(row);
      plan.bounds.b2 = std::stoull(row.at("b2"));
      plan.own_stage2 = own_stage2;
      const auto finds = Trial(n, plan).split().finds;
      ASSERT_EQ(finds.size(), 1) << row.at("note");
      EXPECT_EQ(finds[0].factor, from_digits(row.at("factor")));
      EXPECT_EQ(finds[0].stage, 2);
    }
  }
}

TEST(EitherBackendStage2, ARangeOfOnePrimeFindsItsFactor) {
  for (const Row& row : vectors("ecm_factors")) {
    const Integer n = from_digits(row.at("n"));
    if (!fits(n) || row.at("stage") != "2") continue;
    Plan plan = one_curve(row);
    plan.own_stage2 = true;
    plan.bounds.b2 = plan.bounds.b2_min = std::stoull(row.at("q"));
    EXPECT_EQ(Trial(n, plan).split().finds.size(), 1) << row.at("note");
    plan.bounds.b2_min += 100;
    *plan.bounds.b2 += 100;
    EXPECT_EQ(Trial(n, plan).split().finds.size(), 0) << row.at("note");
  }
}

TEST(EitherBackendStage2, RunsOnEveryCurveAfterAFindInStage1) {
  const Row row = vectors("ecm_factors").at(12);
  const Integer n = 10007 * from_digits(row.at("n"));
  if (!fits(n)) GTEST_SKIP() << "no kernel is wide enough";
  Plan plan = one_curve(row);
  plan.bounds.b2 = std::stoull(row.at("b2"));
  plan.stop_at_find = true;
  const auto finds = Trial(n, plan).split().finds;
  ASSERT_EQ(finds.size(), 2);
  EXPECT_EQ(fmt::format("{} in {}, {} in {}", finds[0].factor, finds[0].stage, finds[1].factor,
                        finds[1].stage),
            fmt::format("10007 in 1, {} in 2", row.at("factor")));
}

/// What stage 1 leaves of the order of a param 3 curve modulo a small prime, by counting points.
long order_after_stage1(long p, long sigma, long b1) {
  std::vector<int> legendre(p, -1);
  for (long root = 0; root <= p / 2; ++root) legendre[root * root % p] = root == 0 ? 0 : 1;
  const long a = (4 * sigma * NTL::InvMod((1L << 32) % p, p) + p - 2) % p;
  const auto character = [&](long x) { return legendre[((x + a) * x + 1) % p * x % p]; };
  long sum = 0;
  for (long x = 0; x < p; ++x) sum += character(x);
  long order = p + 1 + character(2) * sum;
  for (long divisor = 2; divisor <= b1; ++divisor) {
    if (NTL::ProbPrime(divisor) == 0) continue;
    for (long power = divisor; power <= b1 && order % divisor == 0; power *= divisor) {
      order /= divisor;
    }
  }
  return order;
}

struct Stage2Case {
  std::uint64_t b1;
  std::uint64_t b2;
  std::uint64_t most_cells;
};

TEST(EitherBackendStage2, FindsEveryCurveWhoseOrderHasItsLastPrimeInRange) {
  constexpr long kPrime = 20011;
  constexpr std::size_t kCurves = 200;
  const Integer n = kPrime * (NTL::power2_ZZ(89) - 1);
  const auto backend = make_backend(devices().place(WorkEstimate::on_gpu(kOneNumberKernel, 4)), 1);
  for (const auto [b1, b2, cells] : {Stage2Case{4, 13, 999}, Stage2Case{12, 300, 999},
                                     Stage2Case{16, 5100, 999}, Stage2Case{16, 5100, 33}}) {
    Job job{.n = n, .bounds = {.b1 = b1, .b2 = b2}, .first_curve = {3, Integer(2)}};
    const ecm::Batch batch{{&job, n, 0, kCurves}};
    const Stage2Limits limits{cells * kCurves * backend->cell_bytes(n)};
    BatchRun run(batch, *backend, true, limits, 1);
    ScalarPieces pieces;
    run.finish(pieces, [](double /*curves*/) {});
    const Column products = run.output().products.value();
    int owed = 0;
    for (std::size_t curve = 0; curve < kCurves; ++curve) {
      const long left =
          order_after_stage1(kPrime, 2 + static_cast<long>(curve), static_cast<long>(b1));
      const Integer found = NTL::GCD(products[curve], n);
      EXPECT_LE(found, kPrime);
      if (NTL::ProbPrime(left) == 0) continue;
      const auto rest = static_cast<std::uint64_t>(left);
      if (rest > 2 * b2 + 500) {
        EXPECT_EQ(found, 1) << "the last prime is " << rest;
      } else if (rest > b1 && rest <= b2) {
        ++owed;
        EXPECT_EQ(found, kPrime) << "the last prime is " << rest;
      }
    }
    EXPECT_TRUE(b2 < 100 || owed > 20) << owed;
  }
}

/// The numbers m stride +- j that a program's pairs stand for, and how many pairs there are.
std::pair<std::set<std::uint64_t>, std::size_t> covered(const Stage2Layout& layout,
                                                        std::uint64_t start, std::uint64_t b2) {
  std::vector<std::uint64_t> babies;
  for (std::uint64_t j = 1; j <= layout.reach; ++j) {
    if (std::gcd(j, layout.stride) == 1) babies.push_back(j);
  }
  EXPECT_EQ(babies.size(), layout.babies);
  constexpr Cell kTables = kNamedCells + Stage2Layout::kWorkCells;
  std::set<std::uint64_t> numbers(babies.begin(), babies.end());
  std::size_t pairs = 0;
  for (const Stage2Program program(layout); start < b2;) {
    const Stage2Block block = program.block(start, b2);
    const std::uint64_t first = (std::max(start, layout.reach) + 1 + layout.stride / 2);
    for (const Product& product : block.products) EXPECT_LT(product.to, layout.cells());
    for (const auto [giant, baby] : block.pairs) {
      const std::uint64_t m = first / layout.stride + (giant - kTables - layout.babies) / 2;
      numbers.insert(m * layout.stride - babies.at(baby - kTables));
      numbers.insert(m * layout.stride + babies.at(baby - kTables));
    }
    pairs += block.pairs.size();
    start = block.end;
  }
  return {numbers, pairs};
}

TEST(Stage2Program, PairsCoverEveryPrimeInFewerProducts) {
  for (const auto [start, b2, cells] :
       {Stage2Case{20, 21, 99}, Stage2Case{2080, 208100, 9999}, Stage2Case{2080, 208100, 100},
        Stage2Case{11000, 1472083, 9999}, Stage2Case{1ULL << 40, (1ULL << 40) + 99999, 9999}}) {
    const auto [numbers, pairs] = covered(Stage2Layout::choose(start, b2, cells), start, b2);
    double primes = 0;
    for (std::uint64_t odd = (start + 1) | 1; odd <= b2; odd += 2) {
      if (odd % 3 == 0 || odd % 5 == 0 || !is_probable_prime(to_integer(odd))) continue;
      ++primes;
      ASSERT_TRUE(numbers.contains(odd)) << odd;
    }
    EXPECT_LE(static_cast<double>(pairs), primes * (b2 == 1472083 ? 0.7 : 1));
  }
}

TEST(Stage2Layout, KeepsToItsMemoryAndBoundsTheHosts) {
  for (const std::uint64_t cells : {33, 100, 5000, 1000000}) {
    const Stage2Layout layout = Stage2Layout::choose(1e8, 1e12, cells);
    EXPECT_LE(layout.cells(), cells);
    EXPECT_LE(layout.giants * layout.stride, 1 << 25);
  }
  const Stage2Layout in_blocks = Stage2Layout::choose(1e4, 1e6, 9999, 50);
  EXPECT_LE((in_blocks.giants - 2) * in_blocks.stride, 1e6 / 50);
  EXPECT_CONTAINS(failure_of([] { Stage2Layout::choose(100, 1e4, 32); }), "needs more memory");
}

/// Runs the right instructions, and then spoils one cell.
class Faulty final : public Backend {
 public:
  Faulty(Cell cell, long factor) : cell_(cell), factor_(factor) {}

  std::size_t batch_size() const override { return 1; }
  std::size_t cell_bytes(const Integer& n) const override { return honest_->cell_bytes(n); }
  std::size_t room_bytes() override { return honest_->room_bytes(); }
  void load(const CurveBatch& curve_batch, Cell cells) override {
    honest_->load(curve_batch, cells);
  }
  void write(Cell cell, const Values& values) override { honest_->write(cell, values); }
  Integer value(Cell cell, std::size_t curve) override { return honest_->value(cell, curve); }
  Column read(Cell cell) override { return honest_->read(cell); }
  double run_ladder(const LadderRange& range) override { return spoil(honest_->run_ladder(range)); }
  double compute(std::span<const Product> all) override { return honest_->compute(all); }
  double accumulate(std::span<const Pair> all) override { return spoil(honest_->accumulate(all)); }

 private:
  double spoil(double seconds) {
    write(cell_, [&](std::size_t curve) { return value(cell_, curve) * factor_; });
    return seconds;
  }

  std::unique_ptr<Backend> honest_ = make_cpu_backend(1);
  Cell cell_;
  long factor_;
};

TEST(SpotCheck, CatchesWrongAndUnwrittenValuesInBothStages) {
  const auto failure = [](Cell cell, long factor) {
    Job job{.n = NTL::power2_ZZ(127) - 1, .bounds = {.b1 = 100, .b2 = 3000}};
    job.first_curve.sigma = 5;
    const ecm::Batch batch{{&job, job.n, 0, 4}};
    const auto checked = with_spot_checks(std::make_unique<Faulty>(cell, factor));
    ScalarPieces pieces;
    return failure_of(
        [&] { BatchRun(batch, *checked, true, {}, 1).finish(pieces, [](double) {}); });
  };
  EXPECT_EQ(failure(kLowX, 1), "");
  for (const Cell cell : {kLowX, kLowZ, kHighX, kProduct}) {
    EXPECT_CONTAINS(failure(cell, 2), "disagree");
    EXPECT_CONTAINS(failure(cell, 0), "disagree");
  }
}

}  // namespace
}  // namespace limbsmith::test::ecm_tests
