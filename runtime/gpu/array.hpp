#pragma once

#include <bit>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "gpu/device.hpp"
#include "support/error.hpp"

namespace limbsmith::gpu {

/// An array in a device's memory, zeroed at first.
template <class T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Array(Device& device, std::size_t size)
      : device_(&device), size_(size), memory_(device.allocate(size * sizeof(T))) {}

  Array(Device& device, std::span<const T> items) : Array(device, items.size()) { write(items); }

  /// The address on the device, to pass to a kernel.
  T* get() const { return static_cast<T*>(memory_.get()); }
  std::size_t size() const { return size_; }

  void write(std::span<const T> items, std::size_t first = 0) {
    device_->copy(at(first, items.size()), items.data(), items.size_bytes());
  }

  std::vector<T> read(std::size_t first, std::size_t count) const {
    std::vector<T> items(count);
    device_->copy(items.data(), at(first, count), count * sizeof(T));
    return items;
  }

  std::vector<T> read() const { return read(0, size_); }

 private:
  T* at(std::size_t first, std::size_t count) const {
    if (first + count > size_) throw Error("a copy runs past the end of a device array");
    return get() + first;
  }

  Device* device_;
  std::size_t size_;
  std::shared_ptr<void> memory_;
};

/// An array that grows when it is too small, and then forgets what it held.
template <class T>
class Buffer {
 public:
  explicit Buffer(Device& device) : device_(&device) {}

  /// These two need an earlier reserve() or send().
  Array<T>& operator*() { return *array_; }
  T* get() const { return array_->get(); }
  std::size_t size() const { return array_ ? array_->size() : 0; }

  void reserve(std::size_t count) {
    if (size() < count) array_.emplace(*device_, count);
  }

  /// Copies `items` to the device, and gives their address there.
  const T* send(std::span<const T> items) {
    reserve(std::bit_ceil(items.size()));
    array_->write(items);
    return get();
  }

 private:
  Device* device_;
  std::optional<Array<T>> array_;
};

}  // namespace limbsmith::gpu
