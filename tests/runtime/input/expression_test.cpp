#include "input/expression.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <utility>

#include "input/bound.hpp"
#include "input/functions.hpp"
#include "support/error.hpp"

namespace limbsmith::test::input_tests {
namespace {

using Cases = std::initializer_list<std::pair<std::string, std::string>>;

void expect_values(Cases cases) {
  for (const auto& [expression, value] : cases) {
    EXPECT_EQ(to_digits(evaluate(expression)), value) << expression;
  }
}

/// Each case is a text and a part of the message that `read` refuses it with.
template <class Read>
void expect_refusals(const Read& read, Cases cases) {
  for (const auto& [text, cause] : cases) {
    std::string message = "no error";
    try {
      read(text);
    } catch (const Error& error) {
      message = error.what();
    }
    EXPECT_NE(message.find(cause), std::string::npos) << text.substr(0, 50) << ": " << message;
  }
}

void expect_errors(Cases cases) {
  expect_refusals([](const std::string& text) { return evaluate(text); }, cases);
}

TEST(Expression, OperatorsBindAsUsual) {
  expect_values({{"-2^3", "-8"},
                 {"1-2^2", "-3"},
                 {"2*-3", "-6"},
                 {"5--3", "8"},
                 {"3!^2", "36"},
                 {"2*3!", "12"},
                 {"5!-1", "119"},
                 {"5!2^2", "225"},
                 {"3.(5+2)", "21"},
                 {"-8%4", "0"},
                 {"-6/3", "-2"},
                 {"(3]", "3"},
                 {"97# + 1 - 97#", "1"}});
}

TEST(Expression, WhatHasOneMeaningIsTaken) {
  expect_values({{"2**7-1", "127"},
                 {"2**2**3", "256"},
                 {"-2**2", "-4"},
                 {"3!**2", "36"},
                 {"2 ** 3 * 2", "16"},
                 {"1e9+7", "1000000007"},
                 {"1.5E3", "1500"},
                 {"1e+3", "1000"},
                 {"120e-1", "12"},
                 {"2^1e1", "1024"},
                 {"1_000_003", "1000003"},
                 {"1 000 003", "1000003"},
                 {"0x1 FFFF 0001", "8589869057"},
                 {"12\\\n34\\ \r\n  5", "12345"}});
}

TEST(Expression, WhatHasTwoShowsHowToWriteEach) {
  expect_errors({{"2^2^7+1", "column 4: a^b^c is ambiguous; write a^(b^c) or (a^b)^c"},
                 {"2^2**7", "a^(b^c)"},
                 {"2**2^7", "a^(b^c)"},
                 {"1+-2^2", "column 3: -a^b is ambiguous; write -(a^b) or (-a)^b"},
                 {"2^3!2", "write a^(b!) or (a^b)!"},
                 {"2**5#", "write a^(b#) or (a^b)#"},
                 {"1.5", "write 1*5 for a product and 15 for one number"},
                 {"1.234.567.891", "1*234"},
                 {"10007.0", "a dot between digits"},
                 {"1.23457E+11", "1.23457e11"},
                 {"15e-1", "not a whole number"},
                 {"10007 10009", "column 6: one number or several? Write 1000710009 for one"},
                 {"1\t1000036000099", "or several"},
                 {"1\t003", "or several"},
                 {"101 103 107", "or several"},
                 {"001 002", "or several"},
                 {"0x61 97", "or several"},
                 {R"("97" "101")", "or several"},
                 {"2^5 7", "or several"},
                 {"9! 2", "or several"},
                 {"(10^71-1)//9", "write / to divide"},
                 {"10403 # 7", "# is ambiguous"},
                 {"10403# 7", "# is ambiguous"},
                 {"10403 #", "# is ambiguous"},
                 {"-7%4", "-(7%4)"},
                 {"7%-4", "-(7%4)"}});
}

TEST(Expression, StoredFilesAreReadAsGmpEcmDoes) {
  for (const auto& [text, value] : Cases{{"2^3^2", "64"},
                                         {"-2^2", "4"},
                                         {"2^3!2", "384"},
                                         {"3.5.7", "105"},
                                         {"5.0x10", "80"},
                                         {"7%-4", "3"},
                                         {"-7%4", "-3"},
                                         {"10007 10009", "1000710009"}}) {
    EXPECT_EQ(to_digits(evaluate_as_gmp_ecm(text)), value) << text;
  }
}

TEST(Expression, EdgesOfEachDomain) {
  expect_values({{"0", "0"},
                 {"0^0", "1"},
                 {"0^5", "0"},
                 {"-1^(2^99+1)", "-1"},
                 {"1^(2^99)", "1"},
                 {"0!", "1"},
                 {"10!20", "10"},
                 {"0#", "1"},
                 {"10#20", "1"},
                 {"7#7", "7"},
                 {"10#3", "105"},
                 {"gcd(0,0)", "0"},
                 {"GCD(-4,6)", "2"},
                 {"0X1e+1", "31"}});
}

TEST(Expression, PastedBlanksAndQuotesVanish) {
  expect_values({{"1\u00A0000\u202F003", "1000003"},
                 {"\u201C2^5\u2009-\u20091\u201D", "31"},
                 {"1'000'003", "1000003"},
                 {"97\r", "97"}});
}

TEST(Expression, ErrorsNameTheColumnAndTheCause) {
  expect_errors({{"", "column 1: a number is missing"},
                 {"2 ^ 97 +", "column 9: a number is missing"},
                 {"1\u00A0000 / 7", "column 7: the division leaves a remainder"},
                 {"7%0", "column 2: division by zero"},
                 {"2*(3+4", "column 3: this bracket is never closed"},
                 {"3)*2", "column 2: this bracket was never opened"},
                 {"2(3)", "column 2: an operator such as * is missing"},
                 {"1,000", "column 2: unexpected comma"},
                 {"2\u00D73", "column 2: expected an operator, found \"\u00D7\""},
                 {"97\n157", R"(column 3: expected an operator, found "\n")"},
                 {"0x", "hexadecimal digits must follow"},
                 {"1+fib(5)", "column 3: unknown name 'fib'"},
                 {"gcd(4,6,8)", "gcd takes 2 arguments"},
                 {"U(1,2)", "U(P,Q,n)"},
                 {"2^-1", "the exponent is negative"},
                 {"-3!", "no factorial"},
                 {"10!0", "step"},
                 {"5!!", "write n!2"},
                 {"2^3!", "column 4: add brackets"},
                 {"Phi(0,2)", "n must be at least 1"},
                 {"PhiL(97,2)", "no Aurifeuillian parts"},
                 {"PhiL(20,14)", "no Aurifeuillian parts"},
                 {"primU(0,1,4)", "division by zero"}});
}

TEST(Expression, AShortRunOfLargeFactorsIsNotOversized) {
  EXPECT_EQ(evaluate("(2^39)!0x4000000000"), evaluate("2^77"));
  EXPECT_EQ(evaluate("(10^9+10)#1000000000"), evaluate("1000000007*1000000009"));
}

TEST(Expression, OversizedWorkIsRefused) {
  const std::string too_large = "limit of 16777216 bits";
  std::string long_sum = "2^16000000";
  for (int i = 0; i < 200; ++i) long_sum += "+1";
  expect_errors({{"2^(2^40)", too_large},
                 {"2^(2^2000)", too_large},
                 {"9**9**9**9", too_large},
                 {"1e99999999999999999999", too_large},
                 {"2^(2^24)", too_large},
                 {"2^(2^23)*2^(2^23)%7", too_large},
                 {"(10^9)!", too_large},
                 {"(10^9)#", too_large},
                 {"Phi(1099511627775#2,10)", too_large},
                 {"Phi(10^12,2)", too_large},
                 {"U(1,-1,10^12)", too_large},
                 {std::string(6'000'000, '7'), too_large},
                 {"(10^30)#", "limit of 2^40"},
                 {long_sum, "the values together"},
                 {std::string(10'000, '(') + "7" + std::string(10'000, ')'), "nested"},
                 {std::string(10'000, '-') + "7", "column 2: expected a number"}});
}

TEST(Expression, WorkAtTheLimitsIsDone) {
  EXPECT_EQ(NTL::NumBits(evaluate("2^(2^24-1)")), kMaxValueBits);
  EXPECT_EQ(evaluate(std::string(kMaxNesting, '(') + "7" + std::string(kMaxNesting, ')')), 7);
}

TEST(Functions, KnownValues) {
  expect_values({{"Phi(1,2)", "1"},
                 {"Phi(2,-1)", "0"},
                 {"Phi(9,1)", "3"},
                 {"Phi(15,1)", "1"},
                 {"Phi(10,-1)", "5"},
                 {"Phi(7,0)", "1"},
                 {"Phi(6,-2)", "7"},
                 {"PhiL(20,2)", "5"},
                 {"PhiM(20,2)", "41"},
                 {"PhiL(28,2)", "113"},
                 {"PhiL(42,3)", "301"},
                 {"PhiM(35,5)", "559325341"},
                 {"PhiL(42,12)", "1885339"},
                 {"PhiL(13,13)", "1803647"},
                 {"U(3,5,0)", "0"},
                 {"U(3,5,10)", "1653"},
                 {"U(2,1,10^12)", "1000000000000"},
                 {"primU(1,-1,12)", "6"},
                 {"primU(1,-1,25)", "15005"}});
}

TEST(Functions, CyclotomicValuesMultiplyToAPowerLessOne) {
  for (const long x : {-3, -1, 0, 2, 10}) {
    for (long n = 1; n <= 105; ++n) {
      Integer product(1);
      for (long d = 1; d <= n; ++d) {
        if (n % d == 0) product *= cyclotomic(Integer(d), Integer(x));
      }
      EXPECT_EQ(product, NTL::power_ZZ(x, n) - 1) << x << '^' << n;
    }
  }
}

TEST(Functions, AurifeuillianPartsAreOfSimilarSize) {
  for (const long k : {2, 3, 5, 6, 7, 10, 11, 13, 14, 15, 21, 30, 101}) {
    for (const long odd : {1, 3, 7, 15}) {
      const Integer n(odd * (k % 4 == 1 ? k : 2 * k));
      const auto [l, m] = aurifeuillian_parts(n, Integer(9 * k));
      EXPECT_EQ(l * m, cyclotomic(n, Integer(9 * k)));
      EXPECT_LE(std::abs(NTL::NumBits(l) - NTL::NumBits(m)), 2) << n << ' ' << k;
    }
  }
}

TEST(Bound, IsReadExactly) {
  for (const char* text : {"11000", "11e3", "1.1e4", "1.1E+4", "11000.0", "110000e-1", ".11e5"}) {
    EXPECT_EQ(parse_bound(text), 11'000U) << text;
  }
  EXPECT_EQ(parse_bound("0"), 0U);
  EXPECT_EQ(parse_bound("9.007199254740993e15"), 9'007'199'254'740'993U);
  EXPECT_EQ(parse_bound("18446744073709551615"), UINT64_MAX);
}

TEST(Bound, ErrorsSayWhatToWrite) {
  expect_refusals(parse_bound, {{"11k", "11e3"},
                                {"1M", "11e3"},
                                {"2^10", "11e3"},
                                {"", "11e3"},
                                {"1e", "11e3"},
                                {"1,000", "11e3"},
                                {"1.5", "fraction"},
                                {"-5", "negative"},
                                {"11.000", "ambiguous"},
                                {"18446744073709551616", "below 2^64"},
                                {"1e99999999999999999999", "below 2^64"}});
}

TEST(Size, EverySuffixIsBinary) {
  for (const char* text : {"512M", "512MiB", "512mb", "512 MB", "0.5G", "524288k", "536870912"}) {
    EXPECT_EQ(parse_size(text), 512U << 20) << text;
  }
  EXPECT_EQ(parse_size("1.5GiB"), 3U << 29);
  EXPECT_EQ(parse_size("2T"), std::uint64_t{1} << 41);
  EXPECT_EQ(parse_size("0.1k"), 102U);
  expect_refusals(parse_size, {{"", "512M"},
                               {"G", "512M"},
                               {"-1G", "512M"},
                               {"1,5G", "512M"},
                               {"5X", "512M"},
                               {"1.5", "no unit"},
                               {"16777216T", "below 2^64"}});
}

}  // namespace
}  // namespace limbsmith::test::input_tests
