#include "edge_values.hpp"
#include "harness.hpp"
#include "numbers/cpu_field.hpp"
#include "numbers/factors.hpp"
#include "numbers/narrow_field.hpp"
#include "support/quantities.hpp"

namespace limbsmith::test::numbers_tests {
namespace {

void check_operations(const Integer& n, Random& random) {
  CpuField field(n);
  const auto operands = edge_operands(n, n, random);
  const Integer word_inverse = NTL::InvMod(NTL::power2_ZZ(kWordBits) % n, n);
  // Dividing by R first makes the operands themselves the representations.
  const Integer unit = NTL::InvMod(NTL::power2_ZZ(64 * n.size()) % n, n);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Integer a = operands[i] * unit % n;
    const Integer b = operands[(i * 5 + 2) % operands.size()] * unit % n;
    const std::uint32_t w = kEdgeWords[i % kEdgeWords.size()];
    const auto y = field.enter(b);
    const auto expect = [&](const Integer& expected, const auto& operation) {
      auto x = field.enter(a);
      operation(x);
      EXPECT_EQ(x, field.enter(expected)) << "n = " << n << ", a = " << a << ", b = " << b;
      EXPECT_EQ(field.leave(x), expected % n);
    };
    expect(a * b, [&](auto& x) { field.mul(x, x, y); });
    expect(a * a, [&](auto& x) { field.mul(x, x, x); });
    expect(a * a, [&](auto& x) { field.sqr(x, x); });
    expect(a + b, [&](auto& x) { field.add(x, x, y); });
    expect(a - b, [&](auto& x) { field.sub(x, x, y); });
    expect(a * to_integer(w) * word_inverse, [&](auto& x) { field.mul_word(x, x, w); });
  }
}

TEST(CpuField, AgreesWithPlainArithmetic) {
  Random random(1);
  for (const long bits : {32, 64, 65, 96, 128, 160, 224, 256, 1024, 4096}) {
    for (const Integer& n : edge_moduli(bits, random)) check_operations(n, random);
  }
}

template <std::size_t Limbs>
void compare_with_cpu_field(const Integer& n, Random& random) {
  const NarrowField<Limbs> narrow(n);
  CpuField general(n);
  const auto operands = edge_operands(n, n, random);
  const auto results = [](auto& field, const Integer& a, const Integer& b) {
    auto x = field.zero();
    auto y = field.zero();
    std::ranges::copy(limbs_of(a), x.begin());
    std::ranges::copy(limbs_of(b), y.begin());
    std::array r{x, x, x, x, x};
    field.mul(r[0], r[0], y);
    field.sqr(r[1], r[1]);
    field.add(r[2], r[2], y);
    field.sub(r[3], r[3], y);
    field.mul_word(r[4], r[4], static_cast<std::uint32_t>(y[0]));
    std::vector<mp_limb_t> limbs;
    for (const auto& value : r) limbs.insert(limbs.end(), value.begin(), value.end());
    return limbs;
  };
  for (const Integer& a : operands) {
    for (const Integer& b : operands) {
      ASSERT_EQ(results(narrow, a, b), results(general, a, b)) << n << ' ' << a << ' ' << b;
    }
  }
}

TEST(NarrowField, AgreesWithCpuField) {
  Random random(1);
  for (const long bits : {32, 64, 65, 128, 130, 192}) {
    for (const Integer& n : edge_moduli(bits, random)) {
      if (n.size() == 1) compare_with_cpu_field<1>(n, random);
      if (n.size() == 2) compare_with_cpu_field<2>(n, random);
      if (n.size() == 3) compare_with_cpu_field<3>(n, random);
    }
  }
}

TEST(CpuField, RefusesAnEvenModulus) {
  EXPECT_CONTAINS(failure_of([] { CpuField{Integer(10)}; }), "odd modulus");
}

TEST(Integer, WordsRoundTrip) {
  std::array<std::uint32_t, 3> words{};
  to_words(words, from_digits("100000002", 16));
  EXPECT_EQ(words, (std::array<std::uint32_t, 3>{2, 1, 0}));
  EXPECT_EQ(from_words(words), 0x100000002);
  EXPECT_CONTAINS(failure_of([&] { to_words(words, NTL::power2_ZZ(96)); }), "does not fit");
}

TEST(Integer, StrongPseudoprimesAreComposite) {
  EXPECT_FALSE(is_probable_prime(from_digits("3317044064679887385961981")));
  EXPECT_FALSE(is_probable_prime(Integer(1)));
  EXPECT_TRUE(is_probable_prime(NTL::power2_ZZ(521) - 1));
}

TEST(Factors, PerfectPowersGiveTheirSmallestRoot) {
  EXPECT_EQ(as_perfect_power(NTL::power(Integer(15), 30)), (Power{Integer(15), 30}));
  EXPECT_EQ(as_perfect_power(Integer(12)), (Power{Integer(12), 1}));
}

TEST(Factors, OverlappingDivisorsSplitIntoCoprimePowers) {
  const std::array divisors{Integer(3L * 5 * 5), Integer(5L * 7)};
  const std::vector<Power> expected{
      {Integer(3), 2}, {Integer(5), 3}, {Integer(7), 1}, {Integer(11L * 13), 2}};
  EXPECT_EQ(split_coprime(Integer(9L * 125 * 7 * 143 * 143), divisors), expected);
}

TEST(Quantities, KeepThreeDigits) {
  EXPECT_EQ(with_prefix(7.842e9), "7.84 G");
  EXPECT_EQ(with_prefix(999.7), "1.00 k");
  EXPECT_EQ(as_duration(0.3), "under 1 s");
  EXPECT_EQ(as_duration(42.4), "42 s");
  EXPECT_EQ(as_duration(12600), "3.5 hours");
}

}  // namespace
}  // namespace limbsmith::test::numbers_tests
