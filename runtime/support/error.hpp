#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>  // fmt::join

#include <stdexcept>
#include <utility>

namespace limbsmith {

/// A failure whose message names the cause in words that an app can show as they are.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// One job cannot be done as asked. Others still can.
class Refused : public Error {
 public:
  using Error::Error;
};

/// A result failed its check: the hardware or this library is at fault, not the input.
class WrongResult : public Error {
 public:
  using Error::Error;
};

}  // namespace limbsmith
