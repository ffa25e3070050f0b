#pragma once

#include <map>
#include <string>

#include "gpu/image_store.hpp"
#include "gpu/work.hpp"

namespace limbsmith::gpu {

/// Gives each job the image that ends it soonest on one card, counting the wait for a compiler.
class KernelProvider {
 public:
  KernelProvider(Device& device, const ImageSources& sources, Monitor& monitor);
  ~KernelProvider();
  KernelProvider(const KernelProvider&) = delete;
  KernelProvider& operator=(const KernelProvider&) = delete;

  /// An image with its code, which lasts as long as this provider. Null if the CPU is sooner, or if
  /// none at hand fits and there is an obstacle(). The catalogue must have the width.
  const Image* get(const WorkEstimate& work);

  /// That image with its code, however long it takes. Throws Error if it cannot be had.
  const Image& get(const Image& image, const KernelKind& kernel);

  /// Whether get() can give an image that wide.
  bool serves(std::string_view name, int words);

  /// Why nothing can be compiled, or nothing.
  const std::string& obstacle() { return store_.obstacle(); }

 private:
  /// Null if it cannot be had. Throws WrongResult if it fails its check.
  const Image* try_get(const Image& image, const KernelKind& kernel);
  const Image* best_at_hand(const WorkEstimate& work, const Images& exact);
  bool repays_compiling(const Image& image, double saving);

  /// The winner of a timing, by this job if it is long or by an earlier one. Null if there is none.
  const Image* timed_choice(const WorkEstimate& work, const Images& exact, const Image& favourite);
  Images worth_timing(const WorkEstimate& work, const Images& exact, const Image& favourite);

  Device& device_;
  const Card& card_;
  std::span<const Image> images_;
  Monitor& monitor_;
  ImageStore store_;
  std::map<std::string, Image> fixed_;  // by the width and the modulus
  std::map<std::string, const Image*> timed_;
  std::map<std::string, double> losses_;  // the seconds that jobs have lost for lack of an image
};

}  // namespace limbsmith::gpu
