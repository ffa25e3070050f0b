#pragma once

#include <cstdint>
#include <primesieve.hpp>

namespace limbsmith {

/// The primes above a bound, in order. Versions of primesieve differ on the bound itself.
class PrimesAbove {
 public:
  explicit PrimesAbove(std::uint64_t bound) : primes_(bound) {
    while (prime_ <= bound) ++*this;
  }

  std::uint64_t operator*() const { return prime_; }
  void operator++() { prime_ = primes_.next_prime(); }

 private:
  primesieve::iterator primes_;
  std::uint64_t prime_ = 0;
};

}  // namespace limbsmith
