#pragma once

#include <span>
#include <string_view>

namespace limbsmith::gpu {

/// The field that an image's kernels were instantiated for.
struct FieldShape {
  int words = 0;  ///< 0 for kernels that use no field
  std::string_view strategy;
  int lanes = 1;  ///< threads to a value
  std::string_view modulus_source;
};

/// Machine code that the build has embedded.
struct Image {
  std::string_view name;  ///< the template's, such as "ecm"
  FieldShape field;
  const void* fatbin = nullptr;
};

/// Empty in a build without CUDA.
std::span<const Image> embedded_images();

/// The widest field that the generator can make.
int widest_supported_words();

/// The narrowest image of that name with at least `words` words, or null.
const Image* find_image(std::string_view name, int words,
                        std::span<const Image> images = embedded_images());

}  // namespace limbsmith::gpu
