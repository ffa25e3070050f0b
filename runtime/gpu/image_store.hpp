#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "gpu/choice.hpp"
#include "gpu/compiler.hpp"
#include "gpu/kernel_cache.hpp"
#include "support/monitor.hpp"

namespace limbsmith::gpu {

struct ImageSources {
  std::span<const Image> images = runtime_images();
  std::shared_ptr<Compiler> compiler = make_compiler();
  std::filesystem::path cache = KernelCache::default_folder();
};

/// The code of images for one architecture: from the build, else the cache, else the compiler.
class ImageStore {
 public:
  using Check = std::function<void(const Image&)>;

  ImageStore(ImageSources sources, int architecture, Monitor& monitor);

  KernelCache& cache() { return cache_; }

  /// Whether fetch() would need no compiler.
  bool is_at_hand(const Image& image);
  /// Those of a kernel that are embedded or have been fetched, hold `words`, and take any modulus.
  Images in_memory(std::string_view name, int words) const;

  /// The image with its code, which lasts as long as this store. Code that is not embedded must
  /// first pass `check`, and leaves the cache if it does not. Throws Error if there is none.
  const Image& fetch(const Image& image, const Check& check);

  /// Why nothing can be compiled, or nothing.
  const std::string& obstacle();
  /// For a failure that the next image would meet too.
  void give_up_compiling(std::string cause) { obstacle_ = std::move(cause); }

 private:
  struct Fetched {
    std::string code;
    Image image;
  };

  std::string entry_for(const Image& image) const;

  ImageSources sources_;
  int architecture_;
  Monitor& monitor_;
  KernelCache cache_;
  std::string compiler_version_;
  std::optional<std::string> obstacle_;
  std::list<Fetched> fetched_;  // also what failed, since a device knows code by its address
  std::map<std::string, const Image*> checked_;
};

}  // namespace limbsmith::gpu
