#include "ecm/curves.hpp"

#include <array>
#include <limits>

#include "numbers/cpu_field.hpp"
#include "support/error.hpp"

namespace limbsmith::ecm {
namespace {

/// value / 2^32 mod n, by one Montgomery step.
Integer over_a_word(const Integer& value, const Integer& n) {
  const auto low = static_cast<std::uint64_t>(NTL::trunc_long(value, kWordBits));
  const auto multiple = static_cast<std::uint32_t>(low * montgomery_factor(n));
  return (value + n * long{multiple}) >> kWordBits;
}

/// Division modulo n, which gives up each prime of n that divides a denominator.
class Fractions {
 public:
  explicit Fractions(const Integer& n) : n_(n), kept_(n) {}

  Integer divide(const Integer& numerator, const Integer& denominator) {
    for (Integer lost; (lost = NTL::GCD(denominator, kept_)) != 1;) kept_ /= lost;
    if (kept_ == 1) return Integer(0);
    return numerator * NTL::InvMod(denominator % kept_, kept_) % kept_;
  }

  CurveStart start(const Integer& constant, const Integer& x) const {
    const Integer z = n_ / kept_;
    return {constant, x * z, z};
  }

 private:
  const Integer& n_;
  Integer kept_;
};

CurveStart suyama_start(const Integer& sigma, Fractions fractions) {
  const Integer u = sigma * sigma - 5;
  const Integer v = 4 * sigma;
  const Integer constant =
      fractions.divide(NTL::power(v - u, 3) * (3 * u + v), 16 * NTL::power(u, 3) * v);
  return fractions.start(constant, fractions.divide(NTL::power(u, 3), NTL::power(v, 3)));
}

/// The curve comes from the point [sigma](-3, 3) on y^2 = x^3 + 36.
CurveStart param_2_start(const Integer& sigma, const Integer& n, Fractions fractions) {
  Integer x(-3);
  Integer y(3);
  const auto follow_line = [&](const Integer& slope, const Integer& other_x) {
    const Integer third_x = (slope * slope - x - other_x) % n;
    y = (slope * (x - third_x) - y) % n;
    x = third_x;
  };
  for (long bit = NTL::NumBits(sigma) - 1; bit-- > 0;) {
    follow_line(fractions.divide(3 * x * x, 2 * y), x);
    if (NTL::bit(sigma, bit) != 0) follow_line(fractions.divide(y - 3, x + 3), Integer(-3));
  }
  const Integer t = fractions.divide(3 * x + y + 6, 2 * y - 6);
  const Integer a = fractions.divide(1 - 6 * t * t - 3 * NTL::power(t, 4), 4 * NTL::power(t, 3));
  return fractions.start(fractions.divide(a + 2, Integer(4)), Integer(2));
}

}  // namespace

std::string CurveName::text() const {
  return param == kNoParam ? fmt::format("A={}", sigma) : fmt::format("sigma={}:{}", param, sigma);
}

SigmaRange sigmas_of(int param) {
  constexpr std::uint64_t kOneWord = std::numeric_limits<std::uint32_t>::max();
  constexpr std::uint64_t kTwoWords = std::numeric_limits<std::uint64_t>::max();
  constexpr std::array<SigmaRange, 4> kRanges{
      {{6, kTwoWords}, {1, kOneWord}, {2, kTwoWords}, {1, kOneWord}}};
  if (param < 0 || param > kFastParam) throw Error("param must be from 0 to 3, not {}", param);
  return kRanges.at(param);
}

CurveStart start_of(const CurveName& curve, const Integer& n) {
  const Integer& sigma = curve.sigma;
  switch (curve.param) {
    case 0:
      return suyama_start(sigma, Fractions(n));
    case 1:
      return {over_a_word(over_a_word(sigma * sigma, n), n), Integer(2), Integer(1)};
    case 2:
      return param_2_start(sigma, n, Fractions(n));
    case kFastParam:
      return {over_a_word(sigma, n), Integer(2), Integer(1)};
    default:
      return {Fractions(n).divide(sigma + 2, Integer(4)), Integer(0), Integer(1)};
  }
}

}  // namespace limbsmith::ecm
