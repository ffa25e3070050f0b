// `limbsmith cache` runs this program.

#include <algorithm>
#include <set>

#include "batch/gpu_backend.hpp"
#include "common/command_line.hpp"
#include "gpu/image_store.hpp"
#include "gpu/work.hpp"
#include "input/bound.hpp"
#include "input/lists.hpp"

namespace limbsmith::app {
namespace {

struct FillOptions {
  std::set<int> widths;
  std::set<std::string> kernels;
  std::optional<int> architecture;
};

std::set<std::string> kernel_names() {
  std::set<std::string> names;
  for (const gpu::Image& image : gpu::runtime_images()) names.emplace(image.name);
  return names;
}

int parse_architecture(std::string text) {
  if (text.starts_with("sm_")) text.erase(0, 3);
  std::erase(text, '.');
  const std::uint64_t number = parse_bound(text);
  if (number < static_cast<std::uint64_t>(gpu::oldest_architecture()) || number > 999) {
    throw Error("give a number from {} on, such as 90", gpu::oldest_architecture());
  }
  return static_cast<int>(number);
}

void list(const gpu::KernelCache& cache, Console& console) {
  std::uintmax_t total = 0;
  std::size_t count = 0;
  for (const auto& entry : cache.list()) {
    total += entry.bytes;
    if (!entry.name.ends_with(".image") || entry.bytes == 0) continue;
    ++count;
    const std::string label = entry.name.substr(0, entry.name.rfind('-'));
    const std::size_t dash = label.rfind('-');
    console.print(fmt::format("{:<32}{:<8}{:>6} KiB\n", label.substr(0, dash),
                              label.substr(dash + 1), divide_up(entry.bytes, 1024)));
  }
  console.print(fmt::format("{} kernel{} in {}, {} of {} MiB\n", count, count == 1 ? "" : "s",
                            gpu::KernelCache::default_folder().string(), divide_up(total, 1 << 20),
                            gpu::KernelCache::kMostBytes >> 20));
}

void clear(const gpu::KernelCache& cache) {
  for (const auto& entry : cache.list()) cache.remove(entry.name);
  if (!cache.list().empty()) {
    throw Error("{} cannot be emptied", gpu::KernelCache::default_folder().string());
  }
}

gpu::Card card_for(const FillOptions& options, int index) {
  if (options.architecture) return gpu::typical_card(*options.architecture);
  try {
    return gpu::Device::open(index)->card();
  } catch (const Error& error) {
    throw Error("{}; name the card to compile for, as in --arch 90", error.what());
  }
}

/// What any job would choose.
gpu::Images images_to_fill(const std::string& name, int words, const gpu::Card& card) {
  constexpr double kSmallBatch = 2048;
  const auto ideal = [&](double batch, gpu::Chains chains) {
    return gpu::ideal(gpu::candidates(gpu::runtime_images(), name, words, card, chains), card,
                      batch);
  };
  gpu::Images images{ideal(WorkEstimate::kUnlimited, gpu::Chains::kLong),
                     ideal(kSmallBatch, gpu::Chains::kLong)};
  if (name == batch::kSharedModulusKernel.name) {
    images.push_back(ideal(WorkEstimate::kUnlimited, gpu::Chains::kShort));
  }
  std::erase(images, nullptr);
  return images;
}

/// Each image is checked when a job loads it, so this needs no card.
void fill(const FillOptions& options, int card_index, Console& console) {
  if (gpu::runtime_images().empty()) throw Error("this build has no CUDA");
  if (options.widths.empty()) throw Error("give the widths, as in --words 17,21");
  const gpu::Card card = card_for(options, card_index);
  gpu::ImageStore store({}, card.architecture, console);
  for (const std::string& name : options.kernels.empty() ? kernel_names() : options.kernels) {
    const bool has_field = gpu::most_words(gpu::runtime_images(), name) > 0;
    for (const int words : has_field ? options.widths : std::set{0}) {
      for (const gpu::Image* image : images_to_fill(name, words, card)) {
        store.fetch(*image, [](const gpu::Image& /*image*/) {});
        if (!store.cache().fault().empty()) throw Error("{}", store.cache().fault());
      }
    }
  }
}

int manage_cache(const Arguments& arguments, Console& console) {
  CommandLine command("limbsmith cache", "Lists, fills or clears the kernels compiled on demand.",
                      "  limbsmith cache list\n"
                      "  limbsmith cache fill --words 17,21 --kernels ecm\n"
                      "  limbsmith cache clear");
  std::string action = "list";
  FillOptions wanted;
  command.option("action", "ACTION", "list (the default), fill or clear",
                 [&](const std::string& text) { action = text; });
  command.option("--words", "N[,N...]", "The widths to fill, in 32-bit words",
                 [&](const std::string& text) {
                   for (const auto& item : split_list(text))
                     wanted.widths.insert(parse_words(item));
                 });
  command.option("--kernels", "NAME[,NAME...]",
                 fmt::format("Some of {}; the default is all", fmt::join(kernel_names(), ", ")),
                 [&](const std::string& text) {
                   for (const auto& item : split_list(text)) {
                     if (!kernel_names().contains(item)) {
                       throw Error("'{}' is none of {}", item, fmt::join(kernel_names(), ", "));
                     }
                     wanted.kernels.emplace(item);
                   }
                 });
  command.option("--arch", "ARCH", "Such as 86; the default is the card present",
                 [&](const std::string& text) { wanted.architecture = parse_architecture(text); });
  const CommonOptions options = command.parse(arguments);
  for (const char* name : {"--words", "--kernels", "--arch"}) {
    if (action != "fill" && command.given(name)) throw Error("{} is only for fill", name);
  }
  const gpu::KernelCache cache(gpu::KernelCache::default_folder());
  if (action == "list") {
    list(cache, console);
  } else if (action == "clear") {
    clear(cache);
  } else if (action == "fill") {
    fill(wanted, options.device.index, console);
  } else {
    throw Error("the action is list, fill or clear, not '{}'", action);
  }
  return 0;
}

}  // namespace
}  // namespace limbsmith::app

int main(int argc, char** argv) {
  return limbsmith::app::run("limbsmith cache", argc, argv, limbsmith::app::manage_cache);
}
