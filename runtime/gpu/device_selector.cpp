#include "gpu/device_selector.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "support/error.hpp"
#include "support/memory.hpp"

namespace limbsmith {
namespace {

constexpr double kGpuStartSeconds = 0.5;

}  // namespace

DeviceChoice DeviceChoice::parse(std::string_view text) {
  if (text == "auto") return {Kind::kAuto};
  if (text == "cpu") return {Kind::kCpu};
  if (text == "gpu") return {Kind::kGpu};
  if (constexpr std::string_view kPrefix = "gpu:"; text.starts_with(kPrefix)) {
    int index = -1;
    const auto [end, status] = std::from_chars(text.begin() + kPrefix.size(), text.end(), index);
    if (end == text.end() && index >= 0) return {Kind::kGpu, index};
  }
  throw Error("a device is auto, cpu, gpu or gpu:K, not '{}'", text);
}

DeviceSelector::DeviceSelector(DeviceChoice choice, int threads, Monitor& monitor, Opener open,
                               gpu::ImageSources sources)
    : choice_(choice),
      threads_(threads),
      monitor_(monitor),
      open_(std::move(open)),
      sources_(std::move(sources)) {
  if (gpu_required() && !start_gpu()) throw Error("no usable GPU: {}", gpu_failure_);
}

std::uint64_t DeviceSelector::memory_budget() {
  if (!memory_budget_) {
    memory_budget_ =
        std::min(machine_memory().available / processes_on_machine_, address_space_left()) / 2;
  }
  return *memory_budget_;
}

Placement DeviceSelector::place(const WorkEstimate& work) {
  if (choice_.kind == DeviceChoice::Kind::kCpu) return on_cpu("as asked");
  const bool may_have_gpu = !sources_.images.empty() && gpu_failure_.empty();
  if (may_have_gpu && ideal_image(work) == nullptr) {
    return without_kernel(fmt::format("the number needs {} words, and GPU kernels end at {}",
                                      work.words,
                                      gpu::most_words(sources_.images, work.kernel.name)));
  }
  if (may_have_gpu && !repays_gpu(work)) return on_cpu("this work is too small to repay a GPU");
  if (!start_gpu()) return on_cpu("no usable GPU: " + gpu_failure_);

  WorkEstimate asked = work;
  if (gpu_required()) asked.cpu_seconds = WorkEstimate::kUnlimited;
  const gpu::Image* image = provider_->get(asked);
  const gpu::Card& card = device_->card();
  if (image == nullptr && provider_->obstacle().empty()) {
    return on_cpu("this work is too small to repay compiling a kernel");
  }
  if (image == nullptr) {
    return without_kernel(fmt::format(
        "this build has no kernel of {} words for the {}, and cannot compile one: {}; a build with "
        "-Dwords={} -Dcuda_arch={} would have it",
        work.words, card.name, provider_->obstacle(), std::max(work.words, 1), card.architecture));
  }
  const gpu::FieldShape& field = image->field;
  say_once(
      fmt::format("running on GPU {} ({}){}: {}", card.index, card.name,
                  field.words > 0 ? fmt::format(" at {} words, {}", field.words, field.name()) : "",
                  gpu_required() ? "as asked" : "it is faster for this work"));
  return {device_.get(), image};
}

double DeviceSelector::expected_seconds(const WorkEstimate& work) {
  const bool on_gpu = repays_gpu(work) && has_gpu() && serves(work.kernel.name, work.words);
  return on_gpu ? work.gpu_seconds : work.cpu_seconds;
}

bool DeviceSelector::serves(std::string_view name, int words) const {
  return provider_ ? provider_->serves(name, words)
                   : words <= gpu::most_words(sources_.images, name);
}

gpu::Card DeviceSelector::expected_card() const {
  return device_ ? device_->card() : gpu::typical_card(gpu::measured_architecture());
}

const gpu::Image* DeviceSelector::ideal_image(const WorkEstimate& work) const {
  const gpu::Card card = expected_card();
  return gpu::ideal(
      gpu::candidates(sources_.images, work.kernel.name, work.words, card, work.chains), card,
      work.batch);
}

Placement DeviceSelector::without_kernel(const std::string& cause) {
  if (gpu_required() && !choice_.wide_numbers_on_cpu) throw Refused("{}", cause);
  return on_cpu(cause);
}

bool DeviceSelector::repays_gpu(const WorkEstimate& work) const {
  return gpu_required() || work.cpu_seconds >= work.gpu_seconds + (device_ ? 0 : kGpuStartSeconds);
}

bool DeviceSelector::start_gpu() {
  if (!device_ && gpu_failure_.empty()) {
    try {
      device_ = open_(choice_.index);
      provider_ = std::make_unique<gpu::KernelProvider>(*device_, sources_, monitor_);
    } catch (const Error& error) {
      gpu_failure_ = error.what();
    }
  }
  return device_ != nullptr;
}

Placement DeviceSelector::on_cpu(std::string_view reason) {
  say_once(fmt::format("running on the CPU ({} thread{}): {}", threads_, threads_ == 1 ? "" : "s",
                       reason));
  return {};
}

void DeviceSelector::say_once(const std::string& message) {
  if (said_.insert(message).second) monitor_.note(message);
}

}  // namespace limbsmith
