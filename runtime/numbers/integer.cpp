#include "numbers/integer.hpp"

#include <NTL/ZZ_limbs.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstring>
#include <vector>

#include "support/error.hpp"

namespace limbsmith {

static_assert(std::endian::native == std::endian::little, "words and limbs are copied as bytes");
static_assert(GMP_NUMB_BITS == 64 && NTL_ZZ_NBITS == 64, "NTL must be built on a 64-bit GMP");

mpz_class to_gmp(const Integer& value) {
  const auto limbs = limbs_of(value);
  mpz_class result;
  mpz_import(result.get_mpz_t(), limbs.size(), -1, sizeof(mp_limb_t), 0, 0, limbs.data());
  if (NTL::sign(value) < 0) result = -result;
  return result;
}

Integer from_gmp(const mpz_class& value) {
  Integer result = from_limbs({mpz_limbs_read(value.get_mpz_t()), mpz_size(value.get_mpz_t())});
  if (value < 0) NTL::negate(result, result);
  return result;
}

Integer from_digits(std::string_view digits, int base) {
  const auto alphanumeric = [](unsigned char c) { return std::isalnum(c) != 0; };
  mpz_class value;
  if (!std::ranges::all_of(digits, alphanumeric) || value.set_str(std::string(digits), base) != 0) {
    throw Error("'{}' is not a number in base {}", digits, base);
  }
  return from_gmp(value);
}

std::string to_digits(const Integer& value, int base) { return to_gmp(value).get_str(base); }

std::span<const mp_limb_t> limbs_of(const Integer& value) {
  return {NTL::ZZ_limbs_get(value), static_cast<std::size_t>(value.size())};
}

Integer from_limbs(std::span<const mp_limb_t> limbs) {
  Integer value;
  NTL::ZZ_limbs_set(value, limbs.data(), static_cast<long>(limbs.size()));
  return value;
}

void to_words(std::span<std::uint32_t> words, const Integer& value) {
  const auto used = static_cast<std::size_t>(words_for(NTL::NumBits(value)));
  if (used > words.size()) {
    throw Error("a number of {} bits does not fit in {} words", NTL::NumBits(value), words.size());
  }
  std::ranges::fill(words, 0);
  if (used > 0) std::memcpy(words.data(), limbs_of(value).data(), used * sizeof(std::uint32_t));
}

Integer from_words(std::span<const std::uint32_t> words) {
  std::vector<mp_limb_t> limbs((words.size() + 1) / 2);
  if (!words.empty()) std::memcpy(limbs.data(), words.data(), words.size_bytes());
  return from_limbs(limbs);
}

Integer power_mod(const Integer& base, const Integer& exponent, const Integer& modulus) {
  mpz_class power;
  mpz_powm(power.get_mpz_t(), to_gmp(base).get_mpz_t(), to_gmp(exponent).get_mpz_t(),
           to_gmp(modulus).get_mpz_t());
  return from_gmp(power);
}

bool is_probable_prime(const Integer& value) {
  constexpr int kBailliePswAlone = 24;  // GMP adds one Miller-Rabin round for each count above this
  return NTL::sign(value) > 0 &&
         mpz_probab_prime_p(to_gmp(value).get_mpz_t(), kBailliePswAlone) != 0;
}

bool is_perfect_power(const Integer& value) {
  return value > 1 && mpz_perfect_power_p(to_gmp(value).get_mpz_t()) != 0;
}

std::optional<Integer> exact_root(const Integer& value, long degree) {
  mpz_class root;
  if (mpz_root(root.get_mpz_t(), to_gmp(value).get_mpz_t(), degree) == 0) return std::nullopt;
  return from_gmp(root);
}

std::uint64_t random_seed() {
  std::random_device source;
  return std::uint64_t{source()} << kWordBits | source();
}

Integer random_odd(long bits, Random& random) {
  Integer value = random_below(NTL::power2_ZZ(bits), random);
  NTL::SetBit(value, bits - 1);
  NTL::SetBit(value, 0);
  return value;
}

Integer random_prime(long bits, Random& random) {
  for (;;) {
    if (Integer candidate = random_odd(bits, random); is_probable_prime(candidate))
      return candidate;
  }
}

Integer random_below(const Integer& bound, Random& random) {
  std::vector<mp_limb_t> limbs(limbs_of(bound).size() + 1);  // the extra limb hides the bias
  std::ranges::generate(limbs, std::ref(random));
  return from_limbs(limbs) % bound;
}

}  // namespace limbsmith
