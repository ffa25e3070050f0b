#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gpu/image.hpp"
#include "gpu/launch.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::gpu {

enum class Form {
  kReduced,  ///< values below n, which may fill the width
  kLazy,     ///< values below 2n, and n leaves two bits spare
};

/// The narrowest width that serves this modulus.
int words_needed(const Integer& modulus, Form form);

/// The host's side of a kernel's field.
class Field {
 public:
  /// Without a modulus, and so without parameters.
  explicit Field(const FieldShape& shape)
      : words_(shape.words), lanes_(shape.lanes), is_positional_(shape.is_positional()) {}

  /// Throws Error unless the modulus is odd, above 1, fits, and is the shape's own if it has one.
  Field(const FieldShape& shape, Form form, const Integer& modulus);

  /// The kernel's Field::Parameters.
  const FieldParameters& parameters() const { return parameters_; }

  std::size_t words() const { return words_; }
  std::size_t threads_for(std::size_t values) const { return values * lanes_; }
  std::size_t values_in(std::size_t threads) const { return threads / lanes_; }

  /// An array of Field::Value with these representations, and back.
  std::vector<std::uint32_t> pack(std::span<const Integer> values) const;
  Integer unpack(std::span<const std::uint32_t> packed, std::size_t index) const;

  /// What the host multiplies a number by: the Montgomery radix, or 1 if the kernels convert it.
  Integer radix() const {
    return NTL::power2_ZZ(is_positional_ ? static_cast<long>(words_) * kWordBits : 0);
  }

 private:
  std::size_t words_;
  std::size_t lanes_;
  bool is_positional_;
  FieldParameters parameters_;
};

}  // namespace limbsmith::gpu
