#include "input/bound.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <string>

#include "numbers/integer.hpp"
#include "support/error.hpp"

namespace limbsmith {
namespace {

/// Far beyond any 64-bit value, yet a cheap power of ten.
constexpr long kLargestExponent = 9999;

struct Fraction {
  Integer numerator;
  Integer denominator;
};

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

// Each take function removes what it recognises from the front of `rest`.

bool take(std::string_view& rest, char wanted) {
  const bool found = rest.starts_with(wanted);
  if (found) rest.remove_prefix(1);
  return found;
}

std::string take_digits(std::string_view& rest) {
  std::string digits(rest.substr(0, rest.find_first_not_of("0123456789")));
  rest.remove_prefix(digits.size());
  return digits;
}

/// Digits with an optional decimal point and an optional exponent.
std::optional<Fraction> take_decimal(std::string_view& rest) {
  const std::string whole = take_digits(rest);
  const std::string decimals = take(rest, '.') ? take_digits(rest) : "";
  if (whole.empty() && decimals.empty()) return std::nullopt;
  Fraction value{from_digits(whole + decimals),
                 NTL::power_ZZ(10, static_cast<long>(decimals.size()))};
  if (!take(rest, 'e')) return value;

  const bool negative = !take(rest, '+') && take(rest, '-');
  const std::string digits = take_digits(rest);
  if (digits.empty()) return std::nullopt;
  const auto exponent = NTL::conv<long>(std::min(from_digits(digits), Integer(kLargestExponent)));
  (negative ? value.denominator : value.numerator) *= NTL::power_ZZ(10, exponent);
  return value;
}

/// The base-2 logarithm of a unit such as k, mb or gib; zero if there is none.
long take_unit(std::string_view& rest) {
  long bits = 0;
  for (const char prefix : {'k', 'm', 'g', 't'}) {
    bits += 10;
    if (take(rest, prefix)) {
      take(rest, 'i');
      take(rest, 'b');
      return bits;
    }
  }
  take(rest, 'b');
  return 0;
}

/// Whether the point may separate thousands, as in 11.000.
bool has_ambiguous_point(std::string_view text) {
  const std::size_t whole_digits = take_digits(text).size();
  return whole_digits <= 3 && take(text, '.') && take_digits(text).size() == 3 && text.empty();
}

std::uint64_t rounded_down(const Fraction& value, std::string_view text) {
  const Integer whole = value.numerator / value.denominator;
  if (NTL::NumBits(whole) > 64) throw Error("'{}' is too large; write a value below 2^64", text);
  return NTL::conv<std::uint64_t>(whole);
}

}  // namespace

std::uint64_t parse_bound(std::string_view text) {
  constexpr std::string_view kAdvice = "write a whole number such as 11000, 11e3 or 1.1e4";
  if (text.starts_with('-')) throw Error("'{}' is negative; {}", text, kAdvice);
  if (has_ambiguous_point(text)) throw Error("the point in '{}' is ambiguous; {}", text, kAdvice);

  const std::string lower = lowercase(text);
  std::string_view rest = lower;
  const auto value = take_decimal(rest);
  if (!value || !rest.empty()) throw Error("cannot read '{}'; {}", text, kAdvice);
  if (value->numerator % value->denominator != 0) {
    throw Error("'{}' is a fraction; {}", text, kAdvice);
  }
  return rounded_down(*value, text);
}

std::uint64_t parse_size(std::string_view text) {
  constexpr std::string_view kAdvice = "write a size such as 512M, 1.5GiB or a number of bytes";
  if (has_ambiguous_point(text)) throw Error("the point in '{}' is ambiguous; {}", text, kAdvice);

  const std::string lower = lowercase(text);
  std::string_view rest = lower;
  auto value = take_decimal(rest);
  take(rest, ' ');
  const long unit_bits = take_unit(rest);
  if (!value || !rest.empty()) throw Error("cannot read '{}'; {}", text, kAdvice);
  if (unit_bits == 0 && value->numerator % value->denominator != 0) {
    throw Error("'{}' has no unit; {}", text, kAdvice);
  }
  value->numerator <<= unit_bits;
  return rounded_down(*value, text);
}

double parse_seconds(std::string_view text) {
  double seconds = 0;
  if (std::from_chars(text.begin(), text.end(), seconds).ptr != text.end() || !(seconds > 0)) {
    throw Error("cannot read '{}'; write a positive number of seconds", text);
  }
  return seconds;
}

}  // namespace limbsmith
