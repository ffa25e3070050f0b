// The ladder over every built field, on the GPU, against the CPU's.

#include "ecm/backend.hpp"
#include "harness.hpp"

namespace limbsmith::test {
namespace {

TEST(GpuLadders, EveryFieldGivesTheCpusPoints) {
  constexpr ecm::Curves kCurves{0xFFFFFFFF - 36, 37};  // no whole number of warps
  Random random(1);
  const ecm::Scalar scalar(random_odd(100, random));
  const auto ignore = [](double /*steps*/) {};
  for (const Placement& where : every_field("ecm")) {
    const gpu::FieldShape& field = where.image->field;
    const long bits = long{kWordBits} * field.words - 2;
    for (const Integer& n : {NTL::power2_ZZ(bits) - 189, random_odd(bits / 2, random)}) {
      const auto got = ecm::make_gpu_backend(n, scalar, where)->multiply(kCurves, ignore);
      const auto expected = ecm::make_cpu_backend(n, scalar, 2)->multiply(kCurves, ignore);
      for (std::size_t i = 0; i < kCurves.count; ++i) {
        ASSERT_TRUE(!NTL::divide(got.z(i), n) &&
                    NTL::divide(got.x(i) * expected.z(i) - expected.x(i) * got.z(i), n))
            << field.words << " words, " << field.name() << ", curve " << i;
      }
    }
  }
}

}  // namespace
}  // namespace limbsmith::test
