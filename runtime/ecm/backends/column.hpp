#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "numbers/integer.hpp"

namespace limbsmith::ecm {

/// One number for each curve of a batch, packed.
struct Column {
  std::size_t width = 0;  ///< the words of a number
  std::vector<std::uint32_t> words;

  Integer operator[](std::size_t curve) const {
    return from_words(std::span(words).subspan(curve * width, width));
  }

  void set(std::size_t curve, const Integer& value) {
    to_words(std::span(words).subspan(curve * width, width), value);
  }
};

/// Adjacent curves of a batch that share a modulus.
struct Rows {
  std::size_t first = 0;
  std::size_t count = 0;
};

}  // namespace limbsmith::ecm
