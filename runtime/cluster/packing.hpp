#pragma once

// Values as the body of a message, by cereal, in this machine's byte order. A struct that is more
// than its bytes lists its members in a function `serialize(archive, value)`.

#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>

#include "numbers/integer.hpp"
#include "support/error.hpp"

namespace cereal {

template <class T>
concept PlainStruct =
    std::is_class_v<T> && std::is_trivially_copyable_v<T> && std::is_aggregate_v<T>;

template <class Archive, PlainStruct T>
void serialize(Archive& archive, T& value) {
  archive(binary_data(&value, sizeof value));
}

template <class Archive>
void save(Archive& archive, const limbsmith::Integer& value) {
  const auto limbs = limbsmith::limbs_of(value);
  archive(NTL::sign(value) < 0, std::vector(limbs.begin(), limbs.end()));
}

template <class Archive>
void load(Archive& archive, limbsmith::Integer& value) {
  bool is_negative = false;
  std::vector<mp_limb_t> limbs;
  archive(is_negative, limbs);
  value = limbsmith::from_limbs(limbs) * (is_negative ? -1 : 1);
}

}  // namespace cereal

namespace limbsmith::cluster {

template <class T>
std::string pack(const T& value) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(value);
  return std::move(bytes).str();
}

/// Throws WrongResult unless the bytes are exactly one T.
template <class T>
T unpack(std::string_view bytes) {
  std::istringstream unread{std::string(bytes)};
  try {
    T value{};
    cereal::BinaryInputArchive{unread}(value);
    if (unread.rdbuf()->in_avail() <= 0) return value;
  } catch (const cereal::Exception&) {  // it is cut short
  } catch (const std::length_error&) {  // a count is absurd
  }
  throw WrongResult("a message is malformed");
}

}  // namespace limbsmith::cluster
