#pragma once

// Which image suits a width and a card, by the generator's measurements.

#include <span>
#include <string_view>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/image.hpp"

namespace limbsmith::gpu {

using Images = std::vector<const Image*>;

/// A large card with that architecture's limits, for estimates where no card is open.
Card typical_card(int architecture);

/// The widest number that a kernel takes, or -1 if there is no such kernel.
int most_words(std::span<const Image> images, std::string_view name);

bool suits(const Image& image, Chains chains);

/// Those that are meant for this width, and that the card has the instructions and room for.
Images candidates(std::span<const Image> images, std::string_view name, int words, const Card& card,
                  Chains chains = Chains::kLong);

/// A multiprocessor's time for one step of one value, in a launch of `batch` values.
double step_seconds(const Image& image, const Card& card, double batch);

/// By step_seconds. Null if there is none.
const Image* fastest(const Images& images, const Card& card, double batch);

/// The candidate that a build for this width and card would embed and use. Null if there is none.
const Image* ideal(const Images& candidates, const Card& card, double batch);

}  // namespace limbsmith::gpu
