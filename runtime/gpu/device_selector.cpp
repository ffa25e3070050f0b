#include "gpu/device_selector.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "support/error.hpp"
#include "support/memory.hpp"

namespace limbsmith {
namespace {

constexpr double kGpuStartSeconds = 0.5;
constexpr double kLongJobSeconds = 10;

std::string missing_width(int words) {
  if (words > gpu::widest_supported_words()) {
    return fmt::format("the number needs {} words, and GPU kernels end at {}", words,
                       gpu::widest_supported_words());
  }
  return fmt::format(
      "the number is wider than every built kernel; add {0} to -Dwords, as in "
      "`meson configure build -Dwords={0}`",
      words);
}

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
                               std::span<const gpu::Image> images)
    : choice_(choice),
      threads_(threads),
      monitor_(monitor),
      open_(std::move(open)),
      images_(images) {
  if (gpu_required() && !start_gpu()) throw Error("no usable GPU: {}", gpu_failure_);
}

std::uint64_t DeviceSelector::memory_budget() {
  if (!memory_budget_) {
    memory_budget_ =
        std::min(machine_memory().available / processes_on_machine_, address_space_left()) / 2;
  }
  return *memory_budget_;
}

Placement DeviceSelector::place(const WorkEstimate& estimate) {
  if (choice_.kind == DeviceChoice::Kind::kCpu) return on_cpu("as asked");
  if (!images_.empty() && !gpu::has_image(estimate.image, estimate.words, images_)) {
    if (gpu_required() && !choice_.wide_numbers_on_cpu) {
      throw Refused("{}", missing_width(estimate.words));
    }
    return on_cpu(missing_width(estimate.words));
  }
  const double gpu_seconds = estimate.gpu_seconds + (device_ ? 0 : kGpuStartSeconds);
  const bool may_have_gpu = !images_.empty() && gpu_failure_.empty();
  if (!gpu_required() && may_have_gpu && estimate.cpu_seconds < gpu_seconds) {
    return on_cpu("this work is too small to repay a GPU");
  }
  if (!start_gpu()) return on_cpu("no usable GPU: " + gpu_failure_);

  const gpu::Card& card = device_->card();
  const gpu::Image* image = gpu::fastest_image(
      gpu::usable_images(estimate.image, estimate.words, card.architecture, images_),
      estimate.batch / card.multiprocessors);
  const gpu::FieldShape& field = image->field;
  say_once(
      fmt::format("running on GPU {} ({}){}: {}", card.index, card.name,
                  field.words > 0 ? fmt::format(" at {} words, {}", field.words, field.name()) : "",
                  gpu_required() ? "as asked" : "it is faster for this work"));
  const int words = image->cost.width;
  if (estimate.gpu_seconds > kLongJobSeconds && 16 * estimate.words < 15 * words) {
    const double ratio = static_cast<double>(words) / estimate.words;
    say_once(fmt::format("a build with -Dwords={} would be up to {:.1f} times as fast here",
                         estimate.words, ratio * ratio));
  }
  return {device_.get(), image};
}

std::vector<Placement> DeviceSelector::alternatives(std::string_view image, int words) const {
  std::vector<Placement> found;
  if (!device_) return found;
  for (const auto* each : gpu::usable_images(image, words, device_->card().architecture, images_)) {
    if (each->cost.width == words) found.push_back({device_.get(), each});
  }
  return found;
}

bool DeviceSelector::start_gpu() {
  if (!device_ && gpu_failure_.empty()) {
    try {
      device_ = open_(choice_.index);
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
