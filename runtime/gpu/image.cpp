#include "gpu/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "support/parallel.hpp"

namespace limbsmith::gpu {

std::string FieldShape::name() const {
  const std::string text = fixed_modulus.empty() ? std::string(strategy) : "fixed modulus";
  return lanes > 1 && is_positional() ? fmt::format("{}:{}", text, lanes) : text;
}

/// Machine code also runs on the later cards of its generation.
bool Image::is_embedded_for(int architecture) const {
  return std::ranges::any_of(architectures, [&](int built) {
    return built / 10 == architecture / 10 && built <= architecture;
  });
}

int width_class(std::string_view name, int words) {
  static const auto built = [] {
    std::map<std::string_view, std::set<int>> widths;
    for (const Image& image : runtime_images()) {
      if (image.code != nullptr) widths[image.name].insert(image.field.words);
    }
    return widths;
  }();
  const auto widths = built.find(name);
  if (widths == built.end()) return words;
  const auto fitting = widths->second.lower_bound(words);
  if (fitting != widths->second.end()) return *fitting;
  const std::size_t step = divide_up(std::bit_floor(static_cast<unsigned>(words)), 4);
  return static_cast<int>(divide_up(words, step) * step);
}

}  // namespace limbsmith::gpu
