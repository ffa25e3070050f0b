#include "bench/images.hpp"

#include <vector>

namespace limbsmith::bench {

std::span<const gpu::Image> all_images() {
  static const std::vector<gpu::Image> images = [] {
    std::vector<gpu::Image> all;
    for (const auto part : {gpu::runtime_images(), gpu::benchmark_images()}) {
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }();
  return images;
}

}  // namespace limbsmith::bench
