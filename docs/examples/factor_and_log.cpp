// Factors 2^128 + 1 within a minute, and solves 37^x = 123456789 modulo 2^61 - 1.

#include <chrono>
#include <iostream>
#include <limbsmith/dlog.hpp>
#include <limbsmith/factor.hpp>

int main() try {
  limbsmith::Context context;
  const mpz_class two = 2;
  const auto factors =
      factor(context, (two << 127) + 1, {.run = {.time_limit = std::chrono::minutes(1)}});
  for (const mpz_class& prime : factors.primes) std::cout << prime << '\n';

  const auto result =
      discrete_log(context, {.modulus = (two << 60) - 1, .base = 37, .target = 123456789});
  std::cout << (result.answer ? result.answer->get_str() : result.reason) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
