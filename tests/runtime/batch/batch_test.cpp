// The batch calls, against NTL.

#include <limbsmith/batch.hpp>

#include "batch/run.hpp"
#include "edge_values.hpp"
#include "harness.hpp"
#include "idle_card.hpp"

namespace limbsmith::test::batch_tests {
namespace {

using Numbers = std::vector<mpz_class>;

Batch make_batch() { return Batch({.device = devices().gpu_required() ? "gpu" : "cpu"}); }

/// Operands, with the results that they must give.
struct Trial {
  void add(const Integer& x, const Integer& y, const Integer& exponent, const Integer& n) {
    xs.push_back(to_gmp(x));
    ys.push_back(to_gmp(y));
    exponents.push_back(to_gmp(exponent));
    moduli.push_back(to_gmp(n));
    products.push_back(to_gmp(x * y % n));
    const bool trivial = NTL::IsOne(n) != 0;
    powers.push_back(trivial ? 0 : to_gmp(NTL::PowerMod(x % n, exponent, n)));
    inverses.emplace_back();
    if (NTL::IsOne(NTL::GCD(x, n))) inverses.back() = trivial ? 0 : to_gmp(NTL::InvMod(x % n, n));
  }

  void add_edges(const Integer& n, Random& random) {
    auto operands = edge_operands(n, n, random);
    operands.insert(operands.end(), {-operands.back(), n, n * n + 1});
    for (int i = 0; i < std::ssize(operands); ++i) {
      const Integer exponent = i % 8 < 2 ? Integer(1 - i % 8) : patterned(1 + i % 3, random);
      add(operands[i], operands[operands.size() - 1 - i], exponent, n);
    }
  }

  void check(Batch& batch, const Operands& ns) const {
    EXPECT_EQ(batch.power(xs, exponents, ns), powers);
    EXPECT_EQ(batch.multiply(xs, ys, ns), products);
    EXPECT_EQ(batch.inverse(xs, ns), inverses);
  }

  Numbers xs, ys, exponents, moduli, powers, products;
  std::vector<std::optional<mpz_class>> inverses;
};

/// Each built width, and one bit more than the first.
std::set<long> sizes_in_bits() {
  std::set<long> sizes{5, 96};
  for (const gpu::Image& image : gpu::runtime_images()) {
    if (image.name == "batch" && image.code != nullptr)
      sizes.insert(long{kWordBits} * image.field.words);
  }
  sizes.insert(*sizes.upper_bound(5) + 1);
  std::erase_if(sizes, [](long bits) { return !is_built("batch", words_for(bits)); });
  return sizes;
}

TEST(BatchOnEitherBackend, ASharedModulus) {
  Random random(1);
  Batch batch = make_batch();
  for (const long bits : sizes_in_bits()) {
    for (const Integer& n : {NTL::power2_ZZ(bits) - 1, random_odd(bits, random)}) {
      Trial trial;
      trial.add_edges(n, random);
      trial.add(n - 2, n, random_odd(bits + 1, random), n);
      trial.check(batch, to_gmp(n));
    }
  }
}

TEST(BatchOnEitherBackend, LongExponentsUnderASharedModulus) {
  Random random(4);
  Batch batch = make_batch();
  for (const long bits : sizes_in_bits()) {
    for (const Integer& n : edge_moduli(std::max(bits, 64L), random)) {
      Trial trial;
      for (const Integer& x : edge_operands(n, n, random))
        trial.add(x, x, patterned(40, random), n);
      EXPECT_EQ(batch.power(trial.xs, trial.exponents, to_gmp(n)), trial.powers);
    }
  }
}

TEST(BatchOnEitherBackend, ModuliOfMixedWidthsAndParities) {
  Random random(2);
  Trial trial;
  for (const long bits : sizes_in_bits()) {
    const Integer top = NTL::power2_ZZ(bits);
    for (const Integer& n : {top - 1, top / 2 + 1, top - 2, Integer(1)}) trial.add_edges(n, random);
  }
  Batch batch = make_batch();
  trial.check(batch, trial.moduli);
}

TEST(BatchOnEitherBackend, MoreItemsThanOneLaunchTakes) {
  const std::size_t count = devices().gpu_required() ? 5'000'001 : 20'001;
  const unsigned long n = 4'294'967'291;
  Numbers xs(count);
  for (std::size_t i = 0; i < count; ++i) xs[i] = i;
  const Numbers cubes = make_batch().power(xs, 3, n);
  for (std::size_t i = 0; i < count; ++i) ASSERT_TRUE(cubes[i] == i * i % n * i % n) << i;
}

TEST(BatchOnEitherBackend, ExponentsOfSeveralLaunches) {
  Random random(3);
  Batch batch = make_batch();
  for (const long bits : {96, 512, 2048}) {
    if (!is_built("batch", words_for(bits))) continue;
    const long exponent_bits = (devices().gpu_required() ? 100'000'000 : 1'000'000) / bits;
    const Integer n = random_odd(bits, random);
    Trial trial;
    for (const Integer& exponent : {random_odd(exponent_bits, random),
                                    NTL::power2_ZZ(exponent_bits / 2), Integer(0), Integer(5)}) {
      trial.add(random_odd(bits, random), n, exponent, n);
    }
    EXPECT_EQ(batch.power(trial.xs, trial.exponents, to_gmp(n)), trial.powers);
    EXPECT_EQ(batch.power(trial.xs, trial.exponents, trial.moduli), trial.powers);
  }
}

TEST(BatchOnEitherBackend, AnyOperandMayBeSharedAndArraysMayBeEmpty) {
  Batch batch = make_batch();
  const Numbers two{5, 7};
  EXPECT_EQ(batch.power(2, two, 101), (Numbers{32, 27}));
  EXPECT_EQ(batch.power(3, 4, two), (Numbers{1, 4}));
  EXPECT_EQ(batch.multiply(two, two[0] - 1, 9), (Numbers{2, 1}));
  EXPECT_EQ(batch.power(0, 0, 9), (Numbers{1}));
  EXPECT_EQ(batch.power(Numbers{}, 4, 9), Numbers{});
}

TEST(BatchCalls, BadOperandsAreNamed) {
  const auto refusal = [](const Operands& xs, const Operands& exponents, const Operands& moduli) {
    try {
      Batch({.device = "cpu"}).power(xs, exponents, moduli);
    } catch (const std::invalid_argument& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  EXPECT_EQ(refusal(Numbers{1, 2}, Numbers{1}, 7), "one array has 2 numbers, and another 1");
  EXPECT_EQ(refusal(2, 3, Numbers{5, 0}), "the modulus at index 1 is below 1");
  EXPECT_EQ(refusal(2, -3, 5), "the exponent is below 0");
  EXPECT_CONTAINS(failure_of([] { Batch({.device = "tpu"}); }), "not 'tpu'");
}

TEST(BatchCalls, SmallWorkStaysOnTheCpuAndSaysSo) {
  std::string notes;
  Batch batch({.on_note = [&](std::string_view note) { notes += note; }});
  EXPECT_EQ(batch.power(2, 10, 1001), (Numbers{23}));
  EXPECT_CONTAINS(notes, "running on the CPU");
}

TEST(BatchCalls, ManySmallSavingsStartTheGpu) {
  Monitor silent;
  const std::array images{gpu::Image{"batch", {3, "cios", 1, "launch"}, {1}, {3, 3}, "", kHopper}};
  DeviceSelector both({}, 1, silent, [](int /*index*/) { return std::make_unique<IdleCard>(); },
                      {images});
  batch::Placer place(both);
  const WorkEstimate small{{"batch"}, 3, 0.21, 0.01};
  EXPECT_EQ(place(small).device, nullptr);
  EXPECT_EQ(place(small).device, nullptr);
  EXPECT_NE(place(small).device, nullptr);
  EXPECT_EQ(place({{"batch"}, 3, 0.01, 0.02}).device, nullptr);
}

TEST(BatchCalls, ALongExponentTakesShortLaunches) {
  IdleCard card;
  // A product takes the card 64 microseconds, so the power takes it 6.4 seconds.
  const gpu::Image image{"batch", {3, "cios", 1, "launch"}, {.busy_seconds = 1e-6}};
  const mpz_class exponent = mpz_class(1) << 100'000;
  batch::run(
      {batch::Operation::kPower, 1, exponent, 101}, 1,
      [&](const WorkEstimate& /*estimate*/) {
        return Placement{&card, &image};
      },
      devices().monitor());
  EXPECT_NEAR(card.launches, 32, 2);
}

TEST(BatchCalls, ItemsKeepTheirPlacesOverLaunchesAndAWrongResultIsCaught) {
  IdleCard card;
  const gpu::Image image{"batch", {3, "cios", 1, "launch"}, {.busy_seconds = 1}};
  const mpz_class n = (mpz_class(1) << 89) - 1;
  Numbers xs(200);
  for (std::size_t i = 0; i < xs.size(); ++i) xs[i] = n - 2 - i;
  std::fill(xs.begin() + 128, xs.end(), 0);  // where longer numbers have been
  xs[130] = 1;
  const auto power = [&](int exponent) {
    return batch::run(
        {batch::Operation::kPower, xs, exponent, n}, 2,
        [&](const WorkEstimate& /*estimate*/) {
          return Placement{&card, &image};
        },
        devices().monitor());
  };
  EXPECT_EQ(power(1).results, xs);
  EXPECT_EQ(card.launches, 4);
  EXPECT_CONTAINS(failure_of([&] { power(2); }), "differs from GMP's");
}

}  // namespace
}  // namespace limbsmith::test::batch_tests
