#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace limbsmith::gpu {

/// What a block of a field's kernels needs.
struct SharedMemory {
  std::size_t table_bytes = 0;
  std::size_t thread_bytes = 0;

  std::size_t bytes(int threads) const { return table_bytes + threads * thread_bytes; }
};

/// The field that an image's kernels were instantiated for.
struct FieldShape {
  int words = 0;  ///< 0 for kernels that use no field
  std::string_view strategy;
  int lanes = 1;  ///< threads to a value
  std::string_view modulus_source;
  SharedMemory shared_memory{};

  /// As the generator's --strategy takes it.
  std::string name() const;
};

/// What an image is there for, and how fast the generator's measurements say that it is.
struct KernelCost {
  int width = 0;  ///< as configured; the field may be rounded up
  int oldest_architecture = 0;
  int newest_architecture = std::numeric_limits<int>::max();
  double busy_seconds = 0;   ///< a full multiprocessor's, for one step of one value
  double least_seconds = 0;  ///< for a step, however few the values
};

/// Machine code that the build has embedded. Widths that round to one field share its fatbin.
struct Image {
  std::string_view name;  ///< the template's, such as "ecm"
  FieldShape field;
  KernelCost cost{};
  const void* fatbin = nullptr;
};

/// Empty in a build without CUDA.
std::span<const Image> embedded_images();

/// The widest field that the generator can make.
int widest_supported_words();

/// The least width of at least `words` among the images of that name. Every card has it.
std::optional<int> narrowest_width(std::string_view name, int words,
                                   std::span<const Image> images = embedded_images());

inline bool has_image(std::string_view name, int words,
                      std::span<const Image> images = embedded_images()) {
  return narrowest_width(name, words, images).has_value();
}

/// The images of that name that have a width of at least `words`, and code for the architecture.
std::vector<const Image*> usable_images(std::string_view name, int words, int architecture,
                                        std::span<const Image> images = embedded_images());

/// Of those with the narrowest width, the one that steps a batch soonest if each multiprocessor has
/// `load` of its values. Null if there is none.
const Image* fastest_image(std::span<const Image* const> images, double load);

}  // namespace limbsmith::gpu
