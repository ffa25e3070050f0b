#include "dlog/walks/search_problem.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "support/error.hpp"

namespace limbsmith::dlog {

double SearchProblem::expected_steps() const {
  // By kind. The last is for a search that finds nothing, as it usually does.
  constexpr std::array kStepsToARoot{1.37, 2.3, 9.0};
  const Integer& size = kind == Kind::kRho ? *order : width;
  return kStepsToARoot.at(static_cast<std::size_t>(kind)) * std::exp(NTL::log(size) / 2);
}

double total_steps(std::span<const SearchProblem> problems) {
  return std::transform_reduce(problems.begin(), problems.end(), 0.0, std::plus(),
                               std::mem_fn(&SearchProblem::expected_steps));
}

bool SearchProblem::is_answer(const Integer& value) const {
  const Integer power = power_mod(base, value, modulus);
  return kind == Kind::kOrder ? value != 0 && power == 1 : power == target;
}

void SearchProblem::check(const Outcome& outcome) const {
  if (outcome.value && !is_answer(*outcome.value)) {
    throw WrongResult("the result of a search modulo {} fails its check", modulus);
  }
}

std::string SearchProblem::key() const {
  constexpr std::array kNames{"rho", "kangaroo", "order"};
  return fmt::format("{} modulus={} base={} target={} order={} width={}",
                     kNames.at(static_cast<std::size_t>(kind)), modulus, base, target,
                     order.value_or(Integer(0)), width);
}

}  // namespace limbsmith::dlog
