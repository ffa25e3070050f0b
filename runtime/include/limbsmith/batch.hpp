// Modular arithmetic over arrays of numbers, on a GPU or on all cores. Needs C++20.
// Nothing here is promised to run in constant time.

#pragma once

#include <gmpxx.h>

#include <concepts>
#include <cstddef>
#include <functional>
#include <limbsmith/context.hpp>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace limbsmith {

/// An array with a number for each item, which it does not copy, or one number for all items.
class Operands {
 public:
  template <class Array>
  requires std::convertible_to<const Array&, std::span<const mpz_class>> Operands(const Array& each)
      : each_(each) {}

  template <class Value>
  requires std::convertible_to<const Value&, mpz_class> &&
      (!std::floating_point<Value>)Operands(const Value& all)
      : all_(std::in_place, all) {}

  bool is_shared() const { return all_.has_value(); }
  std::size_t size() const { return all_ ? 1 : each_.size(); }
  const mpz_class& operator[](std::size_t item) const { return all_ ? *all_ : each_[item]; }

 private:
  std::span<const mpz_class> each_;
  std::optional<mpz_class> all_;
};

struct BatchOptions {
  /// auto, cpu, gpu or gpu:K. auto takes the GPU if there is one and the work repays it.
  std::string device = "auto";
  /// 0 means all cores.
  int threads = 0;
  /// Hears which back end runs, and why.
  std::function<void(std::string_view)> on_note{};
};

/// Keeps the GPU open between calls. One thread at a time may use it.
///
/// Operands may have any size and sign, and results are from 0 to the modulus less one. A call
/// throws std::invalid_argument if its arrays differ in length, a modulus is below 1 or an exponent
/// is negative. It throws std::runtime_error if the GPU fails, or gives a result that GMP does not.
class Batch {
 public:
  /// Throws std::runtime_error if the device is misspelt, or is a GPU that cannot be used.
  explicit Batch(const BatchOptions& options = {})
      : Batch(options.device, options.threads, options.on_note) {}
  /// Shares a context, which must outlive it. Once `stop` is requested, its calls throw Stopped.
  explicit Batch(Context& context, std::stop_token stop = {});
  Batch(Batch&& other) noexcept;
  Batch& operator=(Batch&& other) noexcept;
  ~Batch();

  std::vector<mpz_class> power(const Operands& bases, const Operands& exponents,
                               const Operands& moduli);
  std::vector<mpz_class> multiply(const Operands& xs, const Operands& ys, const Operands& moduli);
  /// An item that has no inverse gets no value.
  std::vector<std::optional<mpz_class>> inverse(const Operands& xs, const Operands& moduli);

 private:
  /// The options are passed apart, so that a later library with more of them serves this program.
  Batch(std::string_view device, int threads, std::function<void(std::string_view)> on_note);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace limbsmith
