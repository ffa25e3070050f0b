#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/kernel_provider.hpp"
#include "gpu/work.hpp"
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

/// The CPU's threads and the GPU, which starts only when a job repays that.
class DeviceSelector {
 public:
  using Opener = std::function<std::unique_ptr<gpu::Device>(int index)>;

  /// Throws Error at once if the GPU is asked for and is not usable.
  DeviceSelector(DeviceChoice choice, int threads, Monitor& monitor,
                 Opener open = gpu::Device::open, gpu::ImageSources sources = {});

  int threads() const { return threads_; }
  Monitor& monitor() const { return monitor_; }
  bool gpu_required() const { return choice_.kind == DeviceChoice::Kind::kGpu; }

  /// The host memory that the work may take by default: half of what was available at the first
  /// call, in equal parts for the processes that share the machine.
  std::uint64_t memory_budget();
  void share_machine_among(int processes) { processes_on_machine_ = processes; }

  /// Chooses a back end, and tells the monitor which and why unless it has said the same before.
  /// Throws Refused if the GPU is required and no image fits, and Interrupted if the monitor stops
  /// a compiler.
  Placement place(const WorkEstimate& work);

  /// The work's time where place() would put it. This may start the GPU, but compiles nothing.
  double expected_seconds(const WorkEstimate& work);
  /// Whether a kernel can be had for that width, as far as is known without starting the GPU.
  bool serves(std::string_view name, int words) const;
  /// The open card, or else a typical one.
  gpu::Card expected_card() const;
  /// For estimates: the best image for the work, perhaps without its code. Null if there is none.
  const gpu::Image* ideal_image(const WorkEstimate& work) const;

  /// Starts the GPU, unless the CPU was asked for, and says whether it is usable.
  bool has_gpu() { return choice_.kind != DeviceChoice::Kind::kCpu && start_gpu(); }

  // These need the GPU to have started.

  gpu::Device& device() const { return *device_; }
  gpu::KernelProvider& provider() const { return *provider_; }

  /// Tells the monitor why some work runs on the CPU.
  Placement on_cpu(std::string_view reason);

 private:
  bool repays_gpu(const WorkEstimate& work) const;
  bool start_gpu();
  Placement without_kernel(const std::string& cause);
  void say_once(const std::string& message);

  DeviceChoice choice_;
  int threads_;
  int processes_on_machine_ = 1;
  std::optional<std::uint64_t> memory_budget_;
  Monitor& monitor_;
  Opener open_;
  gpu::ImageSources sources_;
  std::unique_ptr<gpu::Device> device_;
  std::unique_ptr<gpu::KernelProvider> provider_;
  std::string gpu_failure_;
  std::set<std::string> said_;
};

}  // namespace limbsmith
