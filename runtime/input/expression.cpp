#include "input/expression.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "input/functions.hpp"
#include "input/typed_text.hpp"
#include "support/error.hpp"

namespace limbsmith {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::string_view kOpeningBrackets = "([{";
constexpr std::string_view kClosingBrackets = ")]}";

using Arguments = std::vector<Integer>;

struct Function {
  std::string_view name;
  std::string_view parameters;
  Integer (*compute)(const Arguments&);

  std::size_t arity() const { return std::ranges::count(parameters, ',') + 1; }
};

constexpr auto kFunctions = std::to_array<Function>({
    {"gcd", "a,b", [](const Arguments& a) { return NTL::GCD(a[0], a[1]); }},
    {"Phi", "n,x", [](const Arguments& a) { return cyclotomic(a[0], a[1]); }},
    {"PhiL", "n,x", [](const Arguments& a) { return aurifeuillian_parts(a[0], a[1]).l; }},
    {"PhiM", "n,x", [](const Arguments& a) { return aurifeuillian_parts(a[0], a[1]).m; }},
    {"U", "P,Q,n", [](const Arguments& a) { return lucas_u(a[0], a[1], a[2]); }},
    {"primU", "P,Q,n", [](const Arguments& a) { return primitive_lucas_u(a[0], a[1], a[2]); }},
});

const Function* find_function(const std::string& name) {
  const auto* found = std::ranges::find_if(kFunctions, [&name](const Function& function) {
    return strcasecmp(function.name.data(), name.c_str()) == 0;
  });
  return found == kFunctions.end() ? nullptr : found;
}

Integer apply(char operation, const Integer& left, const Integer& right) {
  switch (operation) {
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '/':
      return exact_quotient(left, right);
    case '%':
      return signed_remainder(left, right);
    case '^':
      return checked_power(left, right);
    case '!':
      return multifactorial(left, right);
    case '#':
      return primorial(left, right);
    default:  // '*' and '.'
      return checked_product(left, right);
  }
}

/// Evaluates by recursive descent. Every operator groups to the left.
///
///     sum     = product {("+" | "-") product}
///     product = power {("*" | "." | "/" | "%") power}
///     power   = operand ["!" | "#"] {"^" operand | ("!" | "#") literal}
///     operand = ["-"] (literal | "(" sum ")" | name "(" sum {"," sum} ")")
class Parser {
 public:
  Parser(std::string_view typed, std::size_t first_column)
      : typed_(typed), first_column_(first_column), text_(without_blanks(typed)) {}

  Integer parse() {
    Integer value = sum();
    if (position_ < text_.size()) fail_at_stray_text();
    return value;
  }

 private:
  Integer sum() {
    Integer value = product();
    while (at("+-")) {
      const std::size_t operation = position_++;
      value = operate(operation, value, product());
    }
    return value;
  }

  Integer product() {
    Integer value = power();
    while (at("*./%")) {
      const std::size_t operation = position_++;
      if (text_[operation] == '.' && at("0") && !at("xX", 1)) {
        fail(operation, "a dot multiplies; it is neither a decimal point nor a digit separator");
      }
      value = operate(operation, value, power());
    }
    return value;
  }

  Integer power() {
    Integer value = operand();
    for (bool first = true; at("^!#"); first = false) {
      const std::size_t operation = position_++;
      const bool exponent = text_[operation] == '^';
      value = operate(operation, value, exponent ? operand() : step_or_least_prime(first));
    }
    return value;
  }

  /// The m of n!m or n#m, or 1. Without an m, the operator must directly follow an operand.
  Integer step_or_least_prime(bool follows_operand) {
    const std::size_t operation = position_ - 1;
    const char symbol = text_[operation];
    if (at(kDigits)) return literal();
    if (symbol == '!' && at("!")) fail(operation, "write n!2 for a double factorial, or (n!)!");
    if (symbol == '#' && at(kLetters)) fail_at_misplaced_comment(operation);
    if (!follows_operand) {
      fail(operation, fmt::format("add brackets to show what '{}' applies to", symbol));
    }
    return Integer(1);
  }

  Integer operand() { return take("-") ? -unsigned_operand() : unsigned_operand(); }

  Integer unsigned_operand() {
    if (at(kDigits)) return literal();
    if (at(kLetters)) return call();
    if (!at(kOpeningBrackets)) fail_at_missing_operand();
    const std::size_t bracket = open_bracket();
    Integer value = sum();
    close_bracket(bracket);
    return value;
  }

  Integer literal() {
    const std::size_t start = position_;
    const int base = at("0") && at("xX", 1) ? 16 : 10;
    if (base == 16) position_ += 2;
    const std::string digits = take_all(base == 16 ? kHexDigits : kDigits);
    if (digits.empty()) fail(position_, "hexadecimal digits must follow 0x");
    if (at("eE") && at("0123456789+-", 1)) {
      fail(position_, "e-notation is not part of an expression; write 12*10^8 for 1.2e9");
    }
    return computed(start, [&] {
      const auto leading = std::min(digits.find_first_not_of('0'), digits.size() - 1);
      check_bits(static_cast<double>(digits.size() - leading - 1) * std::log2(base));
      return from_digits(digits, base);
    });
  }

  Integer call() {
    const std::size_t start = position_;
    const std::string name = take_all(kLetters);
    const Function* function = find_function(name);
    if (function == nullptr) {
      fail(start, fmt::format("unknown name '{:.20}'; the functions are gcd, Phi, PhiL, PhiM, U "
                              "and primU, and hexadecimal starts with 0x",
                              name));
    }
    const std::string usage = fmt::format("{} takes {} arguments: {}({})", function->name,
                                          function->arity(), function->name, function->parameters);
    if (!at(kOpeningBrackets)) fail(start, usage);

    const std::size_t bracket = open_bracket();
    Arguments arguments{sum()};
    while (take(",")) {
      if (arguments.size() == function->arity()) fail(start, usage);
      arguments.push_back(sum());
    }
    close_bracket(bracket);
    if (arguments.size() < function->arity()) fail(start, usage);
    return computed(start, [&] { return function->compute(arguments); });
  }

  std::size_t open_bracket() {
    if (++nesting_ > kMaxNesting) {
      fail(position_, fmt::format("brackets are nested beyond the limit of {}", kMaxNesting));
    }
    return position_++;
  }

  void close_bracket(std::size_t opening) {
    if (position_ == text_.size()) fail(opening, "this bracket is never closed");
    if (!take(kClosingBrackets)) fail_at_stray_text();
    --nesting_;
  }

  Integer operate(std::size_t operation, const Integer& left, const Integer& right) {
    return computed(operation, [&] { return apply(text_[operation], left, right); });
  }

  /// Holds compute()'s value to the limits, and blames any failure on `position`.
  template <class Compute>
  Integer computed(std::size_t position, const Compute& compute) {
    try {
      Integer value = compute();
      check_bits(static_cast<double>(NTL::NumBits(value)));
      total_bits_ += NTL::NumBits(value);
      if (total_bits_ > kMaxTotalBits) {
        throw Error("the values together exceed the limit of {} bits", kMaxTotalBits);
      }
      return value;
    } catch (const Error& error) {
      fail(position, error.what());
    }
  }

  bool at(std::string_view choices, std::size_t ahead = 0) const {
    return position_ + ahead < text_.size() &&
           choices.find(text_[position_ + ahead]) != std::string_view::npos;
  }

  bool take(std::string_view choices) {
    const bool found = at(choices);
    if (found) ++position_;
    return found;
  }

  std::string take_all(std::string_view choices) {
    const std::size_t start = position_;
    while (at(choices)) ++position_;
    return text_.substr(start, position_ - start);
  }

  [[noreturn]] void fail_at_missing_operand() const {
    if (position_ == text_.size()) fail(position_, "a number is missing");
    if (at("#")) fail_at_misplaced_comment(position_);
    if (at("*") && position_ > 0 && text_[position_ - 1] == '*') {
      fail(position_ - 1, "** is not an operator; write ^ for a power");
    }
    fail(position_, fmt::format("expected a number, found {}", quoted_character()));
  }

  [[noreturn]] void fail_at_stray_text() const {
    if (at(kClosingBrackets)) fail(position_, "this bracket was never opened");
    if (at(",")) {
      fail(position_, "unexpected comma; write 1000 for 1,000, and put ; between numbers");
    }
    if (at(kOpeningBrackets) || at(kDigits)) fail(position_, "an operator such as * is missing");
    fail(position_, fmt::format("expected an operator, found {}", quoted_character()));
  }

  [[noreturn]] void fail_at_misplaced_comment(std::size_t position) const {
    fail(position, "# starts a comment only in column 1; write // elsewhere");
  }

  [[noreturn]] void fail(std::size_t position, std::string_view cause) const {
    throw Error("column {}: {}", first_column_ + characters_before(typed_, position), cause);
  }

  std::string quoted_character() const {
    return fmt::format("{:?}", first_character(std::string_view(text_).substr(position_)));
  }

  std::string_view typed_;
  std::size_t first_column_;
  std::string text_;  // what was typed, without blanks
  std::size_t position_ = 0;
  int nesting_ = 0;
  long total_bits_ = 0;
};

}  // namespace

Integer evaluate(std::string_view expression, std::size_t first_column) {
  return Parser(without_line_ending(expression), first_column).parse();
}

}  // namespace limbsmith
