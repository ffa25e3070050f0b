#pragma once

#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "gpu/device.hpp"

namespace limbsmith::test {

inline constexpr std::array kHopper{90};

/// Runs no kernel, so that every number comes back as it went.
class IdleCard final : public gpu::Device {
 public:
  explicit IdleCard(gpu::Card card = {0, "Idle Card", 1, 1e9, 90, 227 << 10}, int blocks = 1)
      : card_(std::move(card)), blocks_(blocks) {}

  const gpu::Card& card() const override { return card_; }
  std::size_t free_bytes() override { return 0; }
  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const auto memory = std::make_shared<std::vector<char>>(bytes);
    return {memory, memory->data()};
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  gpu::Kernel load(const gpu::Image& /*image*/, const std::string& /*name*/) override {
    return {nullptr, 64, {}, blocks_};
  }
  double launch(const gpu::Kernel& /*kernel*/, gpu::Grid /*grid*/,
                std::span<void*> /*arguments*/) override {
    return ++launches;
  }

  int launches = 0;

 private:
  gpu::Card card_;
  int blocks_;
};

}  // namespace limbsmith::test
