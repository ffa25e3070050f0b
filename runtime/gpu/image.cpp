#include "gpu/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace limbsmith::gpu {
namespace {

bool fits(const Image& image, std::string_view name, int words) {
  return image.name == name && image.purpose.width >= words;
}

}  // namespace

std::string FieldShape::name() const {
  return lanes > 1 ? fmt::format("{}:{}", strategy, lanes) : std::string(strategy);
}

std::optional<int> narrowest_width(std::string_view name, int words,
                                   std::span<const Image> images) {
  std::optional<int> narrowest;
  for (const Image& image : images) {
    const int width = image.purpose.width;
    if (fits(image, name, words)) narrowest = std::min(width, narrowest.value_or(width));
  }
  return narrowest;
}

std::vector<const Image*> usable_images(std::string_view name, int words, int architecture,
                                        std::span<const Image> images) {
  std::vector<const Image*> usable;
  for (const Image& image : images) {
    if (fits(image, name, words) && image.purpose.oldest_architecture <= architecture &&
        architecture <= image.purpose.newest_architecture) {
      usable.push_back(&image);
    }
  }
  return usable;
}

const Image* fastest_image(std::span<const Image* const> images, double load) {
  const auto cost = [&](const Image* image) {
    const Purpose& purpose = image->purpose;
    const double each = std::max(purpose.busy_seconds, purpose.least_seconds / load);
    return std::pair(purpose.width, each);
  };
  return images.empty() ? nullptr : *std::ranges::min_element(images, {}, cost);
}

}  // namespace limbsmith::gpu
