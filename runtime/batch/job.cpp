#include "batch/job.hpp"

#include <fmt/format.h>

#include <optional>
#include <stdexcept>

namespace limbsmith::batch {
namespace {

void require_at_least(int least, const Operands& values, std::string_view name) {
  for (std::size_t item = 0; item < values.size(); ++item) {
    if (values[item] >= least) continue;
    const std::string place = values.is_shared() ? "" : fmt::format(" at index {}", item);
    throw std::invalid_argument(fmt::format("the {}{} is below {}", name, place, least));
  }
}

}  // namespace

Job::Job(Operation operation, const Operands& xs, const Operands& ys, const Operands& moduli)
    : operation(operation), xs(xs), ys(ys), moduli(moduli) {
  std::optional<std::size_t> length;
  for (const Operands* operands : {&xs, &ys, &moduli}) {
    if (operands->is_shared()) continue;
    if (length && *length != operands->size()) {
      throw std::invalid_argument(
          fmt::format("one array has {} numbers, and another {}", *length, operands->size()));
    }
    length = operands->size();
  }
  size_ = length.value_or(1);
  require_at_least(1, moduli, "modulus");
  if (operation == Operation::kPower) require_at_least(0, ys, "exponent");
}

mpz_class Job::compute(std::size_t item) const {
  mpz_class result;
  mpz_ptr r = result.get_mpz_t();
  mpz_srcptr x = xs[item].get_mpz_t();
  mpz_srcptr n = moduli[item].get_mpz_t();
  if (operation == Operation::kPower) {
    mpz_powm(r, x, ys[item].get_mpz_t(), n);
  } else if (operation == Operation::kMultiply) {
    mpz_mul(r, x, ys[item].get_mpz_t());
    mpz_mod(r, r, n);
  } else if (mpz_invert(r, x, n) == 0) {
    result = 0;
  }
  return result;
}

double Job::products(std::size_t item) const {
  constexpr double kInversion = 30;
  if (operation == Operation::kPower) return 4 + static_cast<double>(bits_of(ys[item]));
  return operation == Operation::kInvert ? kInversion : 2;
}

}  // namespace limbsmith::batch
