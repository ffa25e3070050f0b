#include "gpu/field.hpp"

#include "numbers/cpu_field.hpp"
#include "support/error.hpp"

namespace limbsmith::gpu {

int words_needed(const Integer& modulus, Form form) {
  return words_for(NTL::NumBits(modulus) + (form == Form::kLazy ? 2 : 0));
}

Field::Field(const FieldShape& shape, Form form, const Integer& modulus) : Field(shape) {
  const auto factor = static_cast<std::uint32_t>(montgomery_factor(modulus));
  if (words_needed(modulus, form) > shape.words) {
    throw Error("a modulus of {} bits is too wide for a kernel of {} words", NTL::NumBits(modulus),
                shape.words);
  }
  if (!shape.fixed_modulus.empty() && shape.fixed_modulus != to_digits(modulus, 16)) {
    throw Error("a kernel for one modulus was given another");
  }
  // As Modulus and LazyModulus in the generated header, with the padding that they may have.
  std::vector<Integer> members{modulus, NTL::power2_ZZ(2L * kWordBits * shape.words) % modulus};
  if (form == Form::kLazy) members.push_back(2 * modulus);
  parameters_.words = pack(members);
  parameters_.words.insert(parameters_.words.end(), {factor, 0, 0, 0});
}

std::vector<std::uint32_t> Field::pack(std::span<const Integer> values) const {
  std::vector<std::uint32_t> packed(values.size() * words_);
  for (std::size_t i = 0; i < values.size(); ++i) {
    to_words(std::span(packed).subspan(i * words_, words_), values[i]);
  }
  return packed;
}

Integer Field::unpack(std::span<const std::uint32_t> packed, std::size_t index) const {
  return from_words(packed.subspan(index * words_, words_));
}

}  // namespace limbsmith::gpu
