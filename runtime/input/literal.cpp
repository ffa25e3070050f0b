#include "input/literal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "input/functions.hpp"
#include "input/typed_text.hpp"
#include "support/error.hpp"

namespace limbsmith {
namespace {

/// Apostrophes, and no-break and thin spaces: they group digits, and never separate numbers.
constexpr auto kGroupMarks = std::to_array<std::string_view>(
    {"'", "\u2019", "\u00A0", "\u2007", "\u202F", "\u2009", "\u200A"});

std::string_view take_run(std::string_view& rest, std::string_view digits) {
  const std::string_view run = rest.substr(0, rest.find_first_not_of(digits));
  rest.remove_prefix(run.size());
  return run;
}

/// The digits of groups such as 1_000, 1'000'003 or 0xFFFF FFFE. Plain spaces also stand between
/// numbers, so they join groups only if one of them, such as 003, is no number by itself.
std::string take_groups(std::string_view& rest, std::string_view digits) {
  const std::string_view first = take_run(rest, digits);
  const std::string_view after_first = rest;
  const bool hexadecimal = digits == kHexDigits;
  std::string joined(first);
  std::string_view second;
  bool well_grouped = true;
  bool spaced = false;
  bool has_fragment = false;
  for (std::size_t last = first.size();;) {
    const std::string_view gap = rest.starts_with('_') ? "_" : leading_blanks(rest);
    std::string_view ahead = rest.substr(gap.size());
    const std::string_view group = take_run(ahead, digits);
    if (group.empty()) break;
    rest = ahead;
    joined += group;
    if (second.empty()) second = group;
    if (gap != "_") {
      const bool thousands = last <= 3 && group.size() == 3 && !first.starts_with('0');
      const bool marked = std::ranges::find(kGroupMarks, gap) != kGroupMarks.end();
      well_grouped = well_grouped && (hexadecimal || thousands) && (marked || gap == " ");
      spaced = spaced || !marked;
    }
    has_fragment = has_fragment || group.starts_with('0') ||
                   group.find_first_not_of(kDigits) != std::string_view::npos;
    last = group.size();
  }
  if (well_grouped && (!spaced || has_fragment)) return joined;
  rest = after_first;
  throw Error("one number or several? Write {0}{1} for one, and {0}; {1} or a line each for more",
              abridged(first), abridged(second));
}

Integer from_checked_digits(const std::string& digits, int base) {
  const auto leading = std::min(digits.find_first_not_of('0'), digits.size() - 1);
  check_bits(static_cast<double>(digits.size() - leading - 1) * std::log2(base));
  return from_digits(digits, base);
}

bool starts_with_digit(std::string_view text) { return starts_with_any(text, kDigits); }

bool starts_exponent(std::string_view text) {
  if (!starts_with_any(text, "eE")) return false;
  return starts_with_digit(text.substr(starts_with_any(text.substr(1), "+-") ? 2 : 1));
}

/// `rest` starts at the e.
Integer take_exponent(std::string_view& rest, const std::string& whole, std::string_view decimals) {
  std::string_view ahead = rest.substr(1);
  const std::string_view sign = take_run(ahead, "+-");
  const std::string_view digits = take_run(ahead, kDigits);
  if (sign == "+" && !decimals.empty()) {
    throw Error(
        "spreadsheets write rounded numbers so; give every digit, or {}.{}e{} if it is exact",
        abridged(whole), abridged(decimals), abridged(digits));
  }
  const Integer size = from_digits(digits);
  const Integer exponent = (sign == "-" ? -size : size) - static_cast<long>(decimals.size());
  const Integer mantissa = from_checked_digits(whole + std::string(decimals), 10);
  const Integer scale = checked_power(Integer(10), NTL::abs(exponent));
  if (exponent < 0 && !NTL::divide(mantissa, scale)) throw Error("this is not a whole number");
  rest = ahead;
  return exponent < 0 ? mantissa / scale : checked_product(mantissa, scale);
}

}  // namespace

Integer take_literal(std::string_view& rest, Dialect dialect) {
  if (rest.starts_with("0x") || rest.starts_with("0X")) {
    rest.remove_prefix(2);
    rest.remove_prefix(leading_blanks(rest).size());
    if (!starts_with_any(rest, kHexDigits)) throw Error("hexadecimal digits must follow 0x");
    return from_checked_digits(take_groups(rest, kHexDigits), 16);
  }
  const std::string whole = take_groups(rest, kDigits);
  if (starts_exponent(rest)) return take_exponent(rest, whole, "");
  if (dialect == Dialect::kUnambiguous && rest.starts_with('.') &&
      starts_with_digit(rest.substr(1))) {
    std::string_view ahead = rest.substr(1);
    const std::string_view decimals = take_run(ahead, kDigits);
    if (starts_exponent(ahead)) return take_exponent(rest = ahead, whole, decimals);
    throw Error(
        "a dot between digits is ambiguous; write {0}*{1} for a product and {0}{1} for one "
        "number, which must be whole",
        abridged(whole), abridged(decimals));
  }
  return from_checked_digits(whole, 10);
}

}  // namespace limbsmith
