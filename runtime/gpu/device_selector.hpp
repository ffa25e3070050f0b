#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/image.hpp"
#include "support/monitor.hpp"

namespace limbsmith {

struct DeviceChoice {
  enum class Kind { kAuto, kCpu, kGpu };

  /// Reads auto, cpu, gpu or gpu:K.
  static DeviceChoice parse(std::string_view text);

  Kind kind = Kind::kAuto;
  int index = 0;
  /// Even under kGpu, a number that is wider than every kernel runs on the CPU.
  bool wide_numbers_on_cpu = false;
};

/// What a job asks of a GPU, with rough times on either back end.
struct WorkEstimate {
  std::string_view image;
  int words = 0;
  double cpu_seconds = 0;  ///< on all threads
  double gpu_seconds = 0;  ///< once the GPU has started
  /// The values in one launch, if they are too few to fill a card. They may get more lanes each.
  double batch = std::numeric_limits<double>::infinity();

  /// A job that repays any GPU.
  static WorkEstimate unbounded(std::string_view image, int words) {
    return {image, words, std::numeric_limits<double>::infinity(), 0};
  }
};

/// Where a job runs: on the CPU if both are null.
struct Placement {
  gpu::Device* device = nullptr;
  const gpu::Image* image = nullptr;
};

/// The CPU's threads and the GPU, which starts only when a job repays that.
class DeviceSelector {
 public:
  using Opener = std::function<std::unique_ptr<gpu::Device>(int index)>;

  /// Throws Error at once if the GPU is asked for and is not usable.
  DeviceSelector(DeviceChoice choice, int threads, Monitor& monitor,
                 Opener open = gpu::Device::open,
                 std::span<const gpu::Image> images = gpu::embedded_images());

  int threads() const { return threads_; }
  Monitor& monitor() const { return monitor_; }
  bool gpu_required() const { return choice_.kind == DeviceChoice::Kind::kGpu; }

  /// The host memory that the work may take by default: half of what was available at the first
  /// call, in equal parts for the processes that share the machine.
  std::uint64_t memory_budget();
  void share_machine_among(int processes) { processes_on_machine_ = processes; }

  /// Chooses a back end, and tells the monitor which and why unless it has said the same before.
  /// Throws Refused if the GPU is required and no image fits.
  Placement place(const WorkEstimate& estimate);

  /// Every image of that name that was built for exactly this width, on the card that `place`
  /// chose.
  std::vector<Placement> alternatives(std::string_view image, int words) const;

  /// Tells the monitor why some work runs on the CPU.
  Placement on_cpu(std::string_view reason);

 private:
  bool start_gpu();
  void say_once(const std::string& message);

  DeviceChoice choice_;
  int threads_;
  int processes_on_machine_ = 1;
  std::optional<std::uint64_t> memory_budget_;
  Monitor& monitor_;
  Opener open_;
  std::span<const gpu::Image> images_;
  std::unique_ptr<gpu::Device> device_;
  std::string gpu_failure_;
  std::set<std::string> said_;
};

}  // namespace limbsmith
