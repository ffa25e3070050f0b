#pragma once

// Values as the body of a message, in this machine's byte order. A struct that is more than its
// bytes lists its members in a function `serialize(archive, value)`, which serves both directions.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "numbers/integer.hpp"

namespace limbsmith::cluster {

/// Reads values from bytes, or writes them. A read past the end throws WrongResult.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view bytes) : reading_(true), unread_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (move(values), ...);
  }

  std::string take() { return std::move(written_); }
  void require_end() const;

 private:
  template <class T>
  void move(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      move_bytes(&value, sizeof value);
    } else {
      serialize(*this, value);
    }
  }

  template <class T>
  void move(std::vector<T>& values) {
    constexpr bool kPlain = std::is_trivially_copyable_v<T>;
    values.resize(move_count(values.size(), kPlain ? sizeof(T) : 1));
    if constexpr (kPlain) {
      move_bytes(values.data(), values.size() * sizeof(T));
    } else {
      for (T& value : values) move(value);
    }
  }

  template <class T>
  void move(std::optional<T>& value) {
    if (move_count(value ? 1 : 0, 1) > 0) move(value ? *value : value.emplace());
  }

  void move(Integer& value);
  void move_bytes(void* data, std::size_t size);
  /// Gives the count that was written, if that many items can follow.
  std::size_t move_count(std::size_t count, std::size_t least_bytes_each);

  bool reading_ = false;
  std::string_view unread_;
  std::string written_;
};

template <class T>
std::string pack(const T& value) {
  Archive archive;
  archive(const_cast<T&>(value));  // writing changes nothing
  return archive.take();
}

template <class T>
T unpack(std::string_view bytes) {
  T value{};
  Archive archive(bytes);
  archive(value);
  archive.require_end();
  return value;
}

}  // namespace limbsmith::cluster
