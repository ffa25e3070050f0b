#include "ecm/factorer.hpp"
#include "harness.hpp"
#include "input/expression.hpp"

namespace limbsmith::test {
namespace {

std::string primes_of(std::string_view expression) {
  Random random(1);
  ecm::Factorer factorer(evaluate(expression), processors(), random);
  while (!factorer.complete()) factorer.step();
  return fmt::to_string(fmt::join(factorer.result().primes, " "));
}

TEST(EitherBackendFactorer, SplitsIntoPrimes) {
  EXPECT_EQ(primes_of("1"), "");
  EXPECT_EQ(primes_of("2"), "2");
  EXPECT_EQ(primes_of("360"), "2 2 2 3 3 5");
  EXPECT_EQ(primes_of("2^89-1"), "618970019642690137449562111");
  EXPECT_EQ(primes_of("2^101-1"), "7432339208719 341117531003194129");
}

TEST(EitherBackendFactorer, TakesRootsOfPowers) {
  EXPECT_EQ(primes_of("1000003^2"), "1000003 1000003");
  EXPECT_EQ(primes_of("1000003^3*1000033"), "1000003 1000003 1000003 1000033");
  EXPECT_EQ(primes_of("(1123047674690129*66049336315331)^2"),
            "66049336315331 66049336315331 1123047674690129 1123047674690129");
}

TEST(EitherBackendFactorer, SeparatesPrimesThatCurvesFindTogether) {
  EXPECT_EQ(primes_of("65537*65539*65543*65551*65557*65563"),
            "65537 65539 65543 65551 65557 65563");
}

TEST(Finds, TheCofactorIsWhatNoCurveFound) {
  const std::array divisors{ecm::CurveValue{9, Integer(3L * 101 * 103)},
                            ecm::CurveValue{10, Integer(101L * 103)},
                            ecm::CurveValue{11, Integer(103)}};
  const ecm::Split split = ecm::split_by(Integer(3L * 101 * 103), divisors);
  ASSERT_EQ(split.finds.size(), 2);
  EXPECT_EQ(split.finds[0].factor, 101);
  EXPECT_EQ(split.finds[0].sigma, 10);
  EXPECT_EQ(split.finds[1].factor, 103);
  EXPECT_EQ(split.cofactor, 3);
}

TEST(Finds, AFactorThatDoesNotDivideIsALoudError) {
  const std::array divisors{ecm::CurveValue{1, Integer(7)}};
  EXPECT_THROW(ecm::split_by(Integer(15), divisors), WrongResult);
}

}  // namespace
}  // namespace limbsmith::test
