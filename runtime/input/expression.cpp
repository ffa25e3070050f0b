#include "input/expression.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "input/functions.hpp"
#include "input/typed_text.hpp"
#include "support/error.hpp"

namespace limbsmith {
namespace {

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

/// Without the line breaks that follow a backslash, as bc and GMP-ECM's users write them.
std::string on_one_line(std::string_view text) {
  std::string joined;
  for (std::size_t end = 0; (end = text.find('\\')) != std::string_view::npos;) {
    std::string_view rest = text.substr(end + 1);
    rest.remove_prefix(leading_blanks(rest).size());
    if (!starts_with_any(rest, "\r\n")) break;
    joined += text.substr(0, end);
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
    text = rest.substr(leading_blanks(rest).size());
  }
  return joined.append(text);
}

/// Evaluates by recursive descent. As in Python, ** groups to the right and binds tighter than a
/// sign. As in GMP-ECM, all other operators group to the left.
///
///     sum     = product {("+" | "-") product}
///     product = power {("*" | "." | "/" | "%") power}
///     power   = ["-"] operand ["!" | "#"] {("^" | "**") ["-"] operand | ("!" | "#") literal}
///     operand = literal | "(" sum ")" | name "(" sum {"," sum} ")"
class Parser {
 public:
  Parser(std::string text, std::size_t first_column, Dialect dialect)
      : text_(std::move(text)), first_column_(first_column), dialect_(dialect) {
    advance(0);
  }

  Integer parse() {
    Integer value = sum();
    if (position_ < text_.size()) fail_at_stray_text();
    return value;
  }

 private:
  bool strict() const { return dialect_ == Dialect::kUnambiguous; }

  Integer sum() {
    Integer value = product();
    while (at("+-")) {
      const std::size_t operation = advance(1);
      value = operate(operation, value, product());
    }
    return value;
  }

  Integer product() {
    Integer value = power();
    while (at("*./%")) {
      if (rest().starts_with("//")) {
        fail(position_, "// is ambiguous here; write / to divide, or ; // to start a comment");
      }
      const std::size_t operation = advance(1);
      const Integer right = power();
      const bool signs_matter = strict() && text_[operation] == '%' && right != 0 &&
                                (value < 0 || right < 0) && !NTL::divide(value, right);
      if (signs_matter) {
        fail(operation,
             "a remainder with a negative number is ambiguous; for -7%4 write -(7%4) to get -3, "
             "or 4-7%4 to get 1");
      }
      value = operate(operation, value, right);
    }
    return value;
  }

  Integer power() {
    const std::size_t start = position_;
    const bool negated = take("-");
    Integer value = operand();
    if (rest().starts_with("**")) return negated ? -tower(value) : tower(value);
    if (negated) NTL::negate(value, value);
    for (char last = 0; at("^!#") || rest().starts_with("**");) {
      const std::size_t operation = position_;
      if (last == '^' && (strict() || at("*"))) fail_after_power();
      if (at("*")) return tower(value);
      const bool first = last == 0;
      last = text_[operation];
      const Integer right = last == '^' ? exponent(1) : step_or_least_prime(first);
      if (strict() && first && negated && last == '^' && value != 0 && !NTL::IsOdd(right)) {
        fail(start, "-a^b is ambiguous; write -(a^b) or (-a)^b");
      }
      value = operate(operation, value, right);
    }
    return value;
  }

  /// base ** a ** b ..., at the first **.
  Integer tower(const Integer& base) {
    std::vector<std::pair<std::size_t, Integer>> levels;
    Integer value = base;
    while (rest().starts_with("**")) {
      levels.emplace_back(position_, std::move(value));
      value = exponent(2);
      if (value < 0) fail(levels.back().first, "the exponent is negative");
    }
    if (at("^!#")) fail_after_power();
    for (; !levels.empty(); levels.pop_back()) {
      const auto& level = levels.back();
      value = computed(level.first, [&] { return checked_power(level.second, value); });
    }
    return value;
  }

  /// What follows the operator, of `length` characters, that the parser is at.
  Integer exponent(std::size_t length) {
    advance(length);
    return take("-") ? -operand() : operand();
  }

  /// The m of n!m or n#m, or 1. Without an m, the operator must directly follow an operand.
  Integer step_or_least_prime(bool follows_operand) {
    const char symbol = text_[position_];
    const bool detached = after_blank_;
    const std::size_t operation = advance(1);
    if (symbol == '#' && (detached || at(kLetters) || (after_blank_ && at(kDigits)))) {
      fail(operation,
           "# is ambiguous here; write 97# or 97#7 without blanks for a primorial, or ; # to "
           "start a comment");
    }
    if (after_blank_ && at(kDigits)) {
      fail(position_, "one number or several? Write 9!2 for a multifactorial, and 9!; 2 for two");
    }
    if (at(kDigits)) return literal();
    if (symbol == '!' && at("!")) fail(operation, "write n!2 for a double factorial, or (n!)!");
    if (!follows_operand) {
      fail(operation, fmt::format("add brackets to show what '{}' applies to", symbol));
    }
    return Integer(1);
  }

  Integer operand() {
    if (at(kDigits)) return literal();
    if (at(kLetters)) return call();
    if (position_ == text_.size()) fail(position_, "a number is missing");
    if (!at(kOpeningBrackets)) {
      fail(position_, fmt::format("expected a number, found {:?}", first_character(rest())));
    }
    const std::size_t bracket = open_bracket();
    Integer value = sum();
    close_bracket(bracket);
    return value;
  }

  Integer literal() {
    std::string_view unread = rest();
    Integer value;
    try {
      value = take_literal(unread, dialect_);
    } catch (const Error& error) {
      fail(text_.size() - unread.size(), error.what());
    }
    return computed(advance(rest().size() - unread.size()), [&] { return std::move(value); });
  }

  Integer call() {
    const std::string name(rest().substr(0, rest().find_first_not_of(kLetters)));
    const std::size_t start = advance(name.size());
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
    return advance(1);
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

  std::string_view rest() const { return std::string_view(text_).substr(position_); }
  bool at(std::string_view choices) const { return starts_with_any(rest(), choices); }

  /// Passes `length` bytes and the blanks after them. Returns where they start.
  std::size_t advance(std::size_t length) {
    const std::size_t blanks = leading_blanks(rest().substr(length)).size();
    after_blank_ = blanks > 0;
    return std::exchange(position_, position_ + length + blanks);
  }

  bool take(std::string_view choices) {
    const bool found = at(choices);
    if (found) advance(1);
    return found;
  }

  [[noreturn]] void fail_after_power() const {
    if (at("^*")) fail(position_, "a^b^c is ambiguous; write a^(b^c) or (a^b)^c");
    fail(position_, fmt::format("add brackets: write a^(b{0}) or (a^b){0}", text_[position_]));
  }

  [[noreturn]] void fail_at_stray_text() const {
    if (at(kClosingBrackets)) fail(position_, "this bracket was never opened");
    if (at(",")) {
      fail(position_, "unexpected comma; write 1000 for 1,000, and put ; between numbers");
    }
    if (at(kOpeningBrackets) || at(kDigits)) fail(position_, "an operator such as * is missing");
    fail(position_, fmt::format("expected an operator, found {:?}", first_character(rest())));
  }

  [[noreturn]] void fail(std::size_t position, std::string_view cause) const {
    const std::size_t before = count_characters(std::string_view(text_).substr(0, position));
    throw Error("column {}: {}", first_column_ + before, cause);
  }

  std::string text_;
  std::size_t first_column_;
  Dialect dialect_;
  std::size_t position_ = 0;  // never at a blank
  bool after_blank_ = false;
  int nesting_ = 0;
  long total_bits_ = 0;
};

}  // namespace

Integer evaluate(std::string_view expression, std::size_t first_column) {
  return Parser(on_one_line(without_line_ending(expression)), first_column, Dialect::kUnambiguous)
      .parse();
}

Integer evaluate_as_gmp_ecm(std::string_view expression) {
  return Parser(without_blanks(expression), 1, Dialect::kGmpEcm).parse();
}

bool looks_like_arithmetic(std::string_view text) {
  constexpr std::string_view kSymbols = "+-*/.%^!#()[]{},_\\";
  while (!(text = text.substr(leading_blanks(text).size())).empty()) {
    std::size_t length = 1;
    if (text.starts_with("0x") || text.starts_with("0X")) {
      length = text.find_first_not_of(kHexDigits, 2);
    } else if (starts_with_any(text, kDigits)) {
      length = text.find_first_not_of("0123456789eE");
    } else if (starts_with_any(text, kLetters)) {
      length = text.find_first_not_of(kLetters);
      if (find_function(std::string(text.substr(0, length))) == nullptr) return false;
    } else if (!starts_with_any(text, kSymbols)) {
      return false;
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return true;
}

}  // namespace limbsmith
