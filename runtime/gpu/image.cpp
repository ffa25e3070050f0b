#include "gpu/image.hpp"

namespace limbsmith::gpu {

const Image* find_image(std::string_view name, int words, std::span<const Image> images) {
  const Image* best = nullptr;
  for (const Image& image : images) {
    if (image.name != name || image.field.words < words) continue;
    if (best == nullptr || image.field.words < best->field.words) best = &image;
  }
  return best;
}

}  // namespace limbsmith::gpu
