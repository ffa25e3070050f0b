#include "numbers/primality.hpp"

#include "harness.hpp"

namespace limbsmith::test::numbers_tests {
namespace {

class StoppedMonitor final : public Monitor {
  bool stop_requested() override { return true; }
};

// The range holds pseudoprimes of either half of the test, such as 2047 and 989.
TEST(Primality, AgreesWithGmp) {
  Monitor monitor;
  for (Integer n(3); n < 40'000; n += 2) {
    ASSERT_EQ(passes_baillie_psw(n, monitor), is_probable_prime(n)) << n;
  }
  Random random(1);
  for (long bits = 20; bits < 300; bits += 7) {
    const Integer prime = random_prime(bits, random);
    EXPECT_TRUE(passes_baillie_psw(prime, monitor)) << prime;
    EXPECT_FALSE(passes_baillie_psw(prime * random_prime(bits, random), monitor)) << prime;
  }
}

TEST(Primality, RefusesStrongPseudoprimesToBaseTwo) {
  Monitor monitor;
  EXPECT_FALSE(passes_baillie_psw(Integer(1093L * 1093), monitor));
  EXPECT_FALSE(is_probable_prime(NTL::power2_ZZ(4099) - 1, monitor));
  EXPECT_FALSE(is_probable_prime(NTL::power2_ZZ(4096) + 1, monitor));
}

TEST(Primality, StopsOnlyForLargeNumbers) {
  const Integer large = NTL::power2_ZZ(4253) - 1;
  Monitor patient;
  StoppedMonitor stopped;
  EXPECT_EQ(test_primality(large, patient), Primality::kPrime);
  EXPECT_EQ(test_primality(large, stopped), Primality::kUntested);
  EXPECT_THROW(is_probable_prime(large, stopped), Interrupted);
  EXPECT_EQ(test_primality(large * 3, stopped), Primality::kComposite);
  EXPECT_EQ(test_primality(NTL::power2_ZZ(521) - 1, stopped), Primality::kPrime);
}

}  // namespace
}  // namespace limbsmith::test::numbers_tests
