#include "gpu/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace limbsmith::gpu {
namespace {

bool fits(const Image& image, std::string_view name, int words) {
  return image.name == name && image.cost.width >= words;
}

}  // namespace

int widest_supported_words() { return LIMBSMITH_MAX_WORDS; }

std::string FieldShape::name() const {
  return lanes > 1 ? fmt::format("{}:{}", strategy, lanes) : std::string(strategy);
}

std::optional<int> narrowest_width(std::string_view name, int words,
                                   std::span<const Image> images) {
  std::optional<int> narrowest;
  for (const Image& image : images) {
    const int width = image.cost.width;
    if (fits(image, name, words)) narrowest = std::min(width, narrowest.value_or(width));
  }
  return narrowest;
}

std::vector<const Image*> usable_images(std::string_view name, int words, int architecture,
                                        std::span<const Image> images) {
  std::vector<const Image*> usable;
  for (const Image& image : images) {
    if (fits(image, name, words) && image.cost.oldest_architecture <= architecture &&
        architecture <= image.cost.newest_architecture) {
      usable.push_back(&image);
    }
  }
  return usable;
}

const Image* fastest_image(std::span<const Image* const> images, double load) {
  const auto rank = [&](const Image* image) {
    const KernelCost& cost = image->cost;
    const double each = std::max(cost.busy_seconds, cost.least_seconds / load);
    return std::pair(cost.width, each);
  };
  return images.empty() ? nullptr : *std::ranges::min_element(images, {}, rank);
}

}  // namespace limbsmith::gpu
