// The generated routines of the built fields, on the GPU, against GMP.

#include "bench/field_operations.hpp"
#include "edge_values.hpp"
#include "harness.hpp"

namespace limbsmith::test::gpu_tests {
namespace {

using Meaning = std::function<Integer(const Integer& a, const Integer& b)>;

void check_routines(Placement where, gpu::Form form, const Integer& n, Random& random) {
  const gpu::Image& image = *where.image;
  const Integer bound = form == gpu::Form::kLazy ? 2 * n : n;
  const Integer radix = gpu::Field(image.field, form, n).radix();
  const Integer over_radix = NTL::InvMod(radix % n, n);
  const std::uint32_t w = kEdgeWords[random() % kEdgeWords.size()];
  const Integer fraction = to_integer(w) * NTL::InvMod(NTL::power2_ZZ(kWordBits) % n, n);
  const std::map<std::string, Meaning> meanings{
      {"mont_mul", [&](const auto& a, const auto& b) { return a * b * over_radix; }},
      {"mont_sqr", [&](const auto& a, const auto& /*b*/) { return a * a * over_radix; }},
      {"mod_add", [&](const auto& a, const auto& b) { return a + b; }},
      {"mod_sub", [&](const auto& a, const auto& b) { return a - b; }},
      {"mont_mul_word", [&](const auto& a, const auto& /*b*/) { return a * fraction; }},
      {"to_mont", [&](const auto& a, const auto& /*b*/) { return a * radix; }},
      {"from_mont", [&](const auto& a, const auto& /*b*/) { return a * over_radix; }},
  };

  const auto operands = edge_operands(n, bound, random);
  std::vector<Integer> as;
  std::vector<Integer> bs;
  for (const Integer& a : operands) {
    as.insert(as.end(), operands.size(), a);
    bs.insert(bs.end(), operands.begin(), operands.end());
  }
  ASSERT_NE(as.size() % gpu::kWarpThreads, 0);
  for (const auto& [routine, meaning] : meanings) {
    if (routine.ends_with("_mont") != (image.name == "conversions")) continue;
    bench::RoutineRunner runner(where, routine, form, n);
    const gpu::Field& field = runner.field();
    const auto results = runner.run(field.pack(as), field.pack(bs), w, 1).xs;
    for (std::size_t i = 0; i < as.size(); ++i) {
      const Integer result = field.unpack(results, i);
      ASSERT_TRUE(result < (routine == "from_mont" ? n : bound) &&
                  NTL::divide(result - meaning(as[i], bs[i]), n))
          << routine << " at " << image.field.words << " words, " << image.field.name()
          << ": n = " << n << ", a = " << as[i] << ", b = " << bs[i] << ", w = " << w << " gave "
          << result;
    }
  }
}

TEST(GpuRoutines, AgreeWithGmpOnEdgeOperands) {
  Random random(1);
  auto fields = every_field("routines");
  std::ranges::copy(every_field("conversions"), std::back_inserter(fields));
  for (const Placement& where : fields) {
    const long bits = long{kWordBits} * where.image->field.words;
    for (const Integer& n : edge_moduli(bits, random)) {
      check_routines(where, gpu::Form::kReduced, n, random);
    }
    for (const Integer& n : edge_moduli(bits - 2, random)) {
      check_routines(where, gpu::Form::kLazy, n, random);
    }
  }
}

TEST(GpuDevice, AnAbsentCardIsNamed) {
  EXPECT_CONTAINS(failure_of([] { gpu::Device::open(999); }), "there is no GPU 999");
}

}  // namespace
}  // namespace limbsmith::test::gpu_tests
