#pragma once

#include <array>
#include <istream>
#include <string>
#include <vector>

#include "dlog/instance.hpp"

namespace limbsmith::dlog {

/// The units modulo N = pq, with the primes of p - 1 and q - 1: a group as cudadl describes it.
struct SmoothGroup {
  struct Prime {
    Integer value;
    std::vector<Integer> predecessor_factors;  ///< 2 and repeats may be left out
  };

  std::array<Prime, 2> primes;

  Integer modulus() const { return primes[0].value * primes[1].value; }
  Hints hints() const;
};

/// Reads N, p, [the primes of p - 1], q, [the primes of q - 1]. Throws Error, with the line's
/// number, unless that is all the text holds and all of it is true.
SmoothGroup read_group(std::istream& input);
std::string write_group(const SmoothGroup& group);

}  // namespace limbsmith::dlog
