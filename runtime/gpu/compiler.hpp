#pragma once

#include <functional>
#include <memory>
#include <string>

#include "gpu/image.hpp"

namespace limbsmith::gpu {

/// Makes the images that a build has not embedded.
class Compiler {
 public:
  virtual ~Compiler() = default;

  /// Changes with anything that could change an image. Throws Error, with what is missing, if
  /// nothing can be compiled.
  virtual std::string version() = 0;

  /// Code that a card of that architecture can load. It needs a call of version() first.
  /// `while_waiting` may throw to stop it.
  virtual std::string compile(const Image& image, int architecture,
                              const std::function<void()>& while_waiting) = 0;
};

enum class CodeFormat {
  kMachineCode,  ///< but PTX for a card that is newer than NVRTC
  kPtx,
};

/// Runs the generator, and NVRTC in that one's process.
std::shared_ptr<Compiler> make_compiler(CodeFormat format = CodeFormat::kMachineCode);

/// A rough time for one image.
double compile_seconds(const Image& image);

}  // namespace limbsmith::gpu
