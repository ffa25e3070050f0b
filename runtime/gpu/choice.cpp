#include "gpu/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>

namespace limbsmith::gpu {

Card typical_card(int architecture) {
  return {.name = fmt::format("sm_{}", architecture),
          .multiprocessors = 132,
          .architecture = architecture,
          .shared_bytes = shared_bytes_of(architecture)};
}

int most_words(std::span<const Image> images, std::string_view name) {
  int most = -1;
  for (const Image& image : images) {
    if (image.name == name) most = std::max(most, image.scope.most_words);
  }
  return most;
}

bool suits(const Image& image, Chains chains) {
  return chains == Chains::kLong || image.field.is_positional();
}

Images candidates(std::span<const Image> images, std::string_view name, int words, const Card& card,
                  Chains chains) {
  Images found;
  for (const Image& image : images) {
    const ImageScope& scope = image.scope;
    const bool runs = scope.is_architecture_specific
                          ? scope.oldest_architecture == card.architecture
                          : scope.oldest_architecture <= card.architecture;
    const bool fits = image.field.shared_memory.bytes(image.field.least_block) <= card.shared_bytes;
    if (scope.least_words <= words && words <= scope.most_words && image.name == name && runs &&
        fits && suits(image, chains)) {
      found.push_back(&image);
    }
  }
  const auto preferred = [](const Image* image) { return image->scope.preferred; };
  if (std::ranges::any_of(found, preferred)) std::erase_if(found, std::not_fn(preferred));
  return found;
}

double step_seconds(const Image& image, const Card& card, double batch) {
  // Smaller blocks leave the schedulers idle, so such an image is the last resort.
  constexpr double kCrampedSlowdown = 4;
  const bool fits = image.field.shared_memory.bytes(kBlockThreads) <= card.shared_bytes;
  const double load = batch / card.multiprocessors;
  return std::max(image.cost.busy_seconds, image.cost.least_seconds / load) *
         (fits ? 1 : kCrampedSlowdown);
}

const Image* fastest(const Images& images, const Card& card, double batch) {
  const auto seconds = [&](const Image* image) { return step_seconds(*image, card, batch); };
  return images.empty() ? nullptr : *std::ranges::min_element(images, {}, seconds);
}

const Image* ideal(const Images& candidates, const Card& card, double batch) {
  constexpr double kWorthwhileGain = 1.25;  // as in the generator's embedding.py
  if (candidates.empty()) return nullptr;
  const Image* usual = fastest(candidates, card, std::numeric_limits<double>::infinity());
  const Image* special = fastest(candidates, card, batch);
  const double gain = step_seconds(*usual, card, batch) / step_seconds(*special, card, batch);
  return gain > kWorthwhileGain ? special : usual;
}

}  // namespace limbsmith::gpu
