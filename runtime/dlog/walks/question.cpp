#include "dlog/walks/question.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "support/error.hpp"

namespace limbsmith::dlog {

double Question::expected_steps() const {
  // By kind. The last is for a search that finds nothing, as it usually does.
  constexpr std::array kStepsToARoot{1.37, 2.3, 9.0};
  const Integer& size = kind == Kind::kRho ? *order : width;
  return kStepsToARoot.at(static_cast<std::size_t>(kind)) * std::exp(NTL::log(size) / 2);
}

double total_steps(std::span<const Question> questions) {
  return std::transform_reduce(questions.begin(), questions.end(), 0.0, std::plus(),
                               std::mem_fn(&Question::expected_steps));
}

void Question::check(const Outcome& outcome) const {
  const Integer expected = kind == Kind::kOrder ? Integer(1) : target;
  if (!outcome.value) return;
  const bool is_no_order = kind == Kind::kOrder && NTL::IsZero(*outcome.value);
  if (is_no_order || power_mod(base, *outcome.value, modulus) != expected) {
    throw WrongResult("the result of a search modulo {} fails its check", modulus);
  }
}

std::string Question::key() const {
  constexpr std::array kNames{"rho", "kangaroo", "order"};
  return fmt::format("{} modulus={} base={} target={} order={} width={}",
                     kNames.at(static_cast<std::size_t>(kind)), modulus, base, target,
                     order.value_or(Integer(0)), width);
}

}  // namespace limbsmith::dlog
