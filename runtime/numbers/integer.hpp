#pragma once

#include <NTL/ZZ.h>
#include <fmt/format.h>
#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <string_view>

namespace limbsmith {

using Integer = NTL::ZZ;
using Random = std::mt19937_64;

inline constexpr int kWordBits = 32;

/// The number of 32-bit words that hold `bits` bits.
constexpr int words_for(long bits) { return static_cast<int>((bits + kWordBits - 1) / kWordBits); }

inline Integer to_integer(std::uint64_t value) { return NTL::conv<Integer>(value); }

/// GMP serves what NTL lacks: subquadratic radix conversion, Baillie-PSW and roots.
mpz_class to_gmp(const Integer& value);
Integer from_gmp(const mpz_class& value);

/// Throws Error unless `digits` is one or more digits of `base`, and nothing else.
Integer from_digits(std::string_view digits, int base = 10);
std::string to_digits(const Integer& value, int base = 10);

/// The limbs of |value|, least significant first; valid while `value` is unchanged.
std::span<const mp_limb_t> limbs_of(const Integer& value);
Integer from_limbs(std::span<const mp_limb_t> limbs);

/// Writes |value|, least significant word first, padded with zeros. Throws if it does not fit.
void to_words(std::span<std::uint32_t> words, const Integer& value);
Integer from_words(std::span<const std::uint32_t> words);

/// base^exponent mod modulus, for modulus >= 1. A negative exponent needs a base that is a unit.
Integer power_mod(const Integer& base, const Integer& exponent, const Integer& modulus);

/// Baillie-PSW, for which no composite is known to pass; exact below 2^64.
bool is_probable_prime(const Integer& value);

/// Whether `value` >= 2 is a square, a cube or a higher power.
bool is_perfect_power(const Integer& value);
std::optional<Integer> exact_root(const Integer& value, long degree);

/// From the system's source of randomness.
std::uint64_t random_seed();

/// Odd, and of exactly `bits` bits.
Integer random_odd(long bits, Random& random);
/// A probable prime of exactly `bits` >= 2 bits.
Integer random_prime(long bits, Random& random);

/// Uniform in [0, bound). State files rely on the value that a given generator yields.
Integer random_below(const Integer& bound, Random& random);

}  // namespace limbsmith

template <>
struct fmt::formatter<limbsmith::Integer> : fmt::formatter<std::string_view> {
  template <class Context>
  auto format(const limbsmith::Integer& value, Context& context) const {
    return fmt::formatter<std::string_view>::format(limbsmith::to_digits(value), context);
  }
};
