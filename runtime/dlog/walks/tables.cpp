#include "dlog/walks/tables.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "numbers/cpu_field.hpp"
#include "support/error.hpp"

namespace limbsmith::dlog {
namespace {

/// Calls visit(row, limbs) with first * M mod n, for the product M of each of the first `rows`.
template <class Visit>
void for_each_product(const Plan& plan, const Multisets& multisets, std::size_t rows,
                      const Integer& first, const Visit& visit) {
  CpuField field(plan.problem().modulus);
  std::vector<CpuField::Value> multipliers;
  for (const Exponents& exponents : plan.multipliers()) {
    multipliers.push_back(field.enter(plan.element(exponents)));
  }
  std::vector<CpuField::Value> values(rows, field.zero());
  std::ranges::copy(limbs_of(first), values[0].begin());
  for (std::size_t row = 0; row < rows; ++row) {
    const auto [parent, multiplier] = multisets.origins[row];
    if (row > 0) field.mul(values[row], values[parent], multipliers[multiplier]);
    visit(row, values[row]);
  }
}

std::vector<std::uint32_t> start_rows(const Plan& plan, const Integer& one, std::size_t words) {
  const Integer& n = plan.problem().modulus;
  std::vector<std::uint32_t> rows(kStartRows * words);
  std::size_t next = 0;
  const auto append = [&](const Integer& value) {
    to_words(std::span(rows).subspan(next++ * words, words), value);
  };
  append(plan.element(plan.origin()));
  append(one);
  for (const Exponents& factor : plan.seed_factors()) {
    append(NTL::MulMod(plan.element(factor), one, n));
  }
  for (const Exponents& multiplier : plan.multipliers()) {
    Integer power = plan.element(multiplier);
    for (int bit = 0; bit < kLabelBits; ++bit, NTL::SqrMod(power, power, n)) {
      append(NTL::MulMod(power, one, n));
    }
  }
  return rows;
}

/// Writes the first words of value / n after the binary point, most significant first.
class Expander {
 public:
  Expander(const Integer& n, std::size_t words)
      : n_(limbs_of(n)),
        fraction_limbs_(words / 2),
        dividend_(fraction_limbs_ + n_.size()),
        quotient_(fraction_limbs_ + 1),
        remainder_(n_.size()) {}

  void write(std::uint32_t* words, const CpuField::Value& value) {
    std::ranges::copy(value, dividend_.begin() + static_cast<std::ptrdiff_t>(fraction_limbs_));
    mpn_tdiv_qr(quotient_.data(), remainder_.data(), 0, dividend_.data(), std::ssize(dividend_),
                n_.data(), std::ssize(n_));
    for (std::size_t i = fraction_limbs_; i-- > 0;) {
      *words++ = static_cast<std::uint32_t>(quotient_[i] >> kWordBits);
      *words++ = static_cast<std::uint32_t>(quotient_[i]);
    }
  }

 private:
  std::span<const mp_limb_t> n_;
  std::size_t fraction_limbs_;
  std::vector<mp_limb_t> dividend_;
  std::vector<mp_limb_t> quotient_;
  std::vector<mp_limb_t> remainder_;
};

}  // namespace

Multisets::Multisets(int depth) : depth(depth), origins{{0, 0}} {
  if (depth < 1 || depth > kMostDepth) {
    throw Error("a round takes from 1 to {} steps, not {}", kMostDepth, depth);
  }
  std::vector<std::uint32_t> members{0};  // four bits for each multiplier
  std::unordered_map<std::uint32_t, std::uint32_t> rows;
  for (std::uint32_t row = 0; row < count(depth - 1); ++row) {
    for (std::uint32_t j = 0; j < kMultipliers; ++j) {
      const auto [successor, is_new] = rows.emplace(members[row] + (1U << 4 * j), members.size());
      if (is_new) {
        members.push_back(successor->first);
        origins.push_back({row, j});
      }
      successors.push_back(successor->second);
    }
  }
}

std::size_t Multisets::count(int depth) {
  std::size_t ways = 1;
  for (int k = 1; k <= kMultipliers; ++k) ways = ways * (depth + k) / k;
  return ways;
}

TableData::TableData(const Plan& plan, const Multisets& multisets, std::size_t words)
    : threshold(plan.design().threshold) {
  const Integer& n = plan.problem().modulus;
  const Integer one = NTL::power2_ZZ(static_cast<long>(words) * kWordBits) % n;
  starts = start_rows(plan, one, words);

  const std::size_t value_bytes = words_for(NTL::NumBits(n)) * sizeof(std::uint32_t);
  products.resize(multisets.origins.size() * words);
  for_each_product(plan, multisets, multisets.origins.size(), one,
                   [&](std::size_t row, const CpuField::Value& value) {
                     std::memcpy(&products[row * words], value.data(), value_bytes);
                   });

  const std::size_t stride = expansion_stride(words);
  const std::size_t traced_rows = Multisets::count(multisets.depth - 1);
  Expander expander(n, stride);
  expansions.resize(traced_rows * stride);
  for_each_product(plan, multisets, traced_rows, plan.scrambler(),
                   [&](std::size_t row, const CpuField::Value& value) {
                     expander.write(&expansions[row * stride], value);
                   });
}

}  // namespace limbsmith::dlog
