#include "dlog/smooth_group.hpp"

#include <deque>
#include <set>

#include "input/expression.hpp"
#include "input/lists.hpp"
#include "input/statement_reader.hpp"
#include "numbers/factors.hpp"

namespace limbsmith::dlog {
namespace {

/// Hands out a text's numbers and square brackets, whatever lines they are on.
class Tokens {
 public:
  explicit Tokens(std::istream& input) : lines_(input, Comments::kAlways) {}

  bool at_end() {
    while (waiting_.empty()) {
      const auto line = lines_.next();
      if (!line) return true;
      line_ = line->number;
      const auto items = split_list(line->text);
      waiting_.assign(items.begin(), items.end());
    }
    return false;
  }

  Integer number(std::string_view role) {
    const std::string token = take(role);
    if (token == "[" || token == "]") fail(fmt::format("expected {}, not {}", role, token));
    Integer value;
    try {
      value = evaluate_as_gmp_ecm(token);
    } catch (const Error& error) {
      fail(fmt::format("{}: {}", role, error.what()));
    }
    if (NTL::NumBits(value) > kMostModulusBits) {
      fail(fmt::format("{} has more than {} bits", role, kMostModulusBits));
    }
    return value;
  }

  void expect(std::string_view token, std::string_view role) {
    if (take(role) != token) fail(fmt::format("expected {} for {}", token, role));
  }

  bool skip(std::string_view token) {
    const bool found = !at_end() && waiting_.front() == token;
    if (found) waiting_.pop_front();
    return found;
  }

  [[noreturn]] void fail(std::string_view cause) const { throw BadLine(line_, cause); }

 private:
  std::string take(std::string_view role) {
    if (at_end()) {
      throw Error("the text ends before {}; a group is N p [primes of p - 1] q [primes of q - 1]",
                  role);
    }
    std::string token = std::move(waiting_.front());
    waiting_.pop_front();
    return token;
  }

  StatementReader lines_;
  std::size_t line_ = 0;
  std::deque<std::string> waiting_;
};

SmoothGroup::Prime read_prime(Tokens& tokens, std::string_view name) {
  SmoothGroup::Prime prime{tokens.number(name), {}};
  if (!is_probable_prime(prime.value)) tokens.fail(fmt::format("{} is not prime", name));
  const Integer predecessor = prime.value - 1;
  Integer unlisted = predecessor >> NTL::NumTwos(predecessor);

  const std::string role = fmt::format("the primes of {} - 1", name);
  tokens.expect("[", role);
  while (!tokens.skip("]")) {
    const Integer factor = tokens.number("the end of " + role);
    if (!is_probable_prime(factor) || !NTL::divide(predecessor, factor)) {
      tokens.fail(fmt::format("{} is not one of {}", factor, role));
    }
    divide_out(unlisted, factor);
    prime.predecessor_factors.push_back(factor);
  }
  if (unlisted != 1) tokens.fail(fmt::format("{} leave out its factor {}", role, unlisted));
  return prime;
}

}  // namespace

Hints SmoothGroup::hints() const {
  const Integer& p = primes[0].value;
  const Integer& q = primes[1].value;
  Hints hints{.order = (p - 1) * (p == q ? p : q - 1), .modulus_factors = {p, q}};
  std::set<Integer> distinct;
  for (const Prime& prime : primes) {
    distinct.insert(prime.predecessor_factors.begin(), prime.predecessor_factors.end());
  }
  hints.order_factors.assign(distinct.begin(), distinct.end());
  return hints;
}

SmoothGroup read_group(std::istream& input) {
  Tokens tokens(input);
  const Integer modulus = tokens.number("N");
  SmoothGroup group{{read_prime(tokens, "p"), read_prime(tokens, "q")}};
  if (group.modulus() != modulus) tokens.fail("N is not p times q");
  if (!tokens.at_end()) tokens.fail("there is more text after the primes of q - 1");
  return group;
}

std::string write_group(const SmoothGroup& group) {
  std::string text = fmt::format("{}\n", group.modulus());
  for (const auto& [prime, factors] : group.primes) {
    text += fmt::format("{}\n[{}]\n", prime, fmt::join(factors, " "));
  }
  return text;
}

}  // namespace limbsmith::dlog
