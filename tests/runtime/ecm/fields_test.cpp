// ECM's kernels over every built field, on the GPU, against the CPU's.

#include "ecm/backends/backend.hpp"
#include "ecm/stages/assembler.hpp"
#include "ecm/stages/scalar.hpp"
#include "ecm/stages/stage2_program.hpp"
#include "harness.hpp"

namespace limbsmith::test::ecm_tests {
namespace {

using namespace ecm;

constexpr std::uint32_t kCurvesOfACurveBatch = 37;  // no whole number of warps

std::string name_of(Placement where) {
  return fmt::format("{} words, {}", where.image->field.words, where.image->field.name());
}

void expect_the_same_low_point(Backend& got, Backend& expected, const CurveBatch& curve_batch) {
  for (std::size_t i = 0; i < curve_batch.size(); ++i) {
    const Integer z = got.value(kLowZ, i);
    const Integer cross =
        got.value(kLowX, i) * expected.value(kLowZ, i) - expected.value(kLowX, i) * z;
    ASSERT_TRUE(z != 0 && NTL::divide(cross, curve_batch.modulus(i)))
        << "the ladder of curve " << i;
  }
}

void expect_the_cpus_values(Placement where, const CurveBatch& curve_batch, Random& random) {
  SCOPED_TRACE(name_of(where));
  const Stage2Layout layout = Stage2Layout::choose(20, 500, 60);
  const std::array backends{make_gpu_backend(where, 2), make_cpu_backend(2)};
  const auto& [got, expected] = backends;
  const Scalar scalar(random_odd(100, random));
  for (const auto& backend : backends) {
    backend->load(curve_batch, layout.cells());
    backend->run_ladder({scalar.words.data(), scalar.bits, 45, true});
    backend->run_ladder({scalar.words.data(), 45, 0, false});
  }
  ASSERT_NO_FATAL_FAILURE(expect_the_same_low_point(*got, *expected, curve_batch));
  std::vector<Integer> xs;
  std::vector<Integer> zs;
  for (std::size_t i = 0; i < curve_batch.size(); ++i) {
    xs.push_back(got->value(kLowX, i));
    zs.push_back(got->value(kLowZ, i));
  }

  const Stage2Program program(layout);
  const Stage2Block block = program.block(20, 500);
  for (const auto& backend : backends) {
    for (const Cell cell : {kLowX, kConstant}) backend->write(cell, [&](auto i) { return xs[i]; });
    for (const Cell cell : {kLowZ, kProduct}) backend->write(cell, [&](auto i) { return zs[i]; });
    backend->compute(general_ladder({scalar.words.data(), scalar.bits, 90, true}));
    backend->compute(program.prologue());
    backend->compute(block.products);
    backend->accumulate(block.pairs);
  }
  std::size_t zeros = 0;
  for (std::size_t i = 0; i < curve_batch.size(); ++i) {
    const Integer product = expected->value(kProduct, i);
    ASSERT_EQ(got->value(kProduct, i), product) << "stage 2 of curve " << i;
    zeros += NTL::IsZero(product);
  }
  EXPECT_LT(zeros, curve_batch.size() / 2);  // only a narrow modulus's curves find all its primes
}

TEST(GpuEcm, EveryFieldGivesTheCpusValues) {
  Random random(1);
  for (const Placement& where : every_field(kOneNumberKernel.name)) {
    const long bits = long{kWordBits} * where.image->field.words - 2;
    for (const Integer& n : {NTL::power2_ZZ(bits) - 189, random_odd(bits / 2 + 14, random)}) {
      CurveBatch curve_batch;
      curve_batch.add(n, -kCurvesOfACurveBatch, kCurvesOfACurveBatch);
      expect_the_cpus_values(where, curve_batch, random);
    }
  }
}

TEST(GpuEcm, EveryFieldWithAModulusForEachCurveGivesTheCpusValues) {
  if (!is_built(kManyNumbersKernel.name, 1)) GTEST_SKIP() << "no such field is built";
  Random random(1);
  for (const Placement& where : every_field(kManyNumbersKernel.name)) {
    const long bits = long{kWordBits} * where.image->field.words - 2;
    CurveBatch curve_batch;
    curve_batch.add(NTL::power2_ZZ(bits) - 189, 5, 3);
    while (curve_batch.size() < kCurvesOfACurveBatch)
      curve_batch.add(random_prime(bits / 2 + 14, random), 7, 2);
    expect_the_cpus_values(where, curve_batch, random);
  }
}

// Every branch of the three kernels in 30 products, since racecheck is too slow for the above.
TEST(GpuEcmInBrief, EveryKernelGivesTheCpusValues) {
  constexpr std::uint32_t kScalar = 0b101;
  constexpr std::array kProducts{Product{kProduct, {kU, kV, 1}, {kW}},
                                 Product{kU, {kProduct}, {kV, kW, -1}}};
  constexpr std::array kPairs{Pair{kU, kV}, Pair{kU, kW}, Pair{kV, kW}};
  Random random(1);
  auto fields = every_field(kOneNumberKernel.name);
  std::ranges::copy(every_field(kManyNumbersKernel.name), std::back_inserter(fields));
  for (const Placement& where : fields) {
    SCOPED_TRACE(name_of(where));
    const Integer n = random_odd(long{kWordBits} * where.image->field.words - 2, random);
    CurveBatch curve_batch;
    curve_batch.add(n, 1000, kCurvesOfACurveBatch);
    const std::array backends{make_gpu_backend(where, 2), make_cpu_backend(2)};
    for (const auto& backend : backends) {
      backend->load(curve_batch, kNamedCells);
      backend->run_ladder({&kScalar, 3, 1, true});
      backend->run_ladder({&kScalar, 1, 0, false});
      for (const Cell cell : {kU, kV, kW}) {
        backend->write(cell, [&](std::size_t i) { return n / (cell + to_integer(i)); });
      }
      backend->compute(kProducts);
      backend->accumulate(kPairs);
    }
    const auto& [got, expected] = backends;
    expect_the_same_low_point(*got, *expected, curve_batch);
    for (std::size_t i = 0; i < curve_batch.size(); ++i) {
      ASSERT_EQ(got->value(kProduct, i), expected->value(kProduct, i)) << "curve " << i;
    }
  }
}

}  // namespace
}  // namespace limbsmith::test::ecm_tests
