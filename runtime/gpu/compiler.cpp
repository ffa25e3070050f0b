#include "gpu/compiler.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "support/error.hpp"
#include "support/folders.hpp"
#include "support/subprocess.hpp"

namespace limbsmith::gpu {
namespace {

/// That of the toolkit which made this build or, if that is gone, the one that the loader finds.
std::filesystem::path find_nvrtc() {
  const char* const named = std::getenv("LIMBSMITH_NVRTC");
  const bool is_named = named != nullptr && *named != '\0';
  const std::filesystem::path wanted = is_named ? named : LIMBSMITH_NVRTC;
  std::error_code absent;
  if (auto path = std::filesystem::canonical(wanted, absent); !absent) return path;
  if (!is_named) {
    const std::unique_ptr<void, int (*)(void*)> library(
        dlopen(wanted.filename().c_str(), RTLD_LAZY), dlclose);
    Dl_info found{};
    if (library && dladdr(dlsym(library.get(), "nvrtcVersion"), &found) != 0) {
      return std::filesystem::canonical(found.dli_fname);
    }
  }
  throw Error("there is no {}; install the CUDA Toolkit's NVRTC, or name it in LIMBSMITH_NVRTC",
              wanted.string());
}

class GeneratorProcess final : public Compiler {
 public:
  explicit GeneratorProcess(CodeFormat format) : format_(format) {}

  /// The library's name has its version only in some packages, so its size stands in too.
  std::string version() override {
    generator_ = helper_program("../generator/limbsmith", LIMBSMITH_GENERATOR);
    nvrtc_ = find_nvrtc();
    std::error_code unknown;
    return fmt::format("{} {} {} {}", generator_digest(), nvrtc_.filename().string(),
                       std::filesystem::file_size(nvrtc_, unknown), format_ == CodeFormat::kPtx);
  }

  std::string compile(const Image& image, int architecture,
                      const std::function<void()>& while_waiting) override {
    std::vector<std::string> arguments{
        "_compile", std::string(image.id), fmt::format("--arch={}", architecture),
        "--nvrtc=" + nvrtc_.string(), fmt::format("--digest={}", generator_digest())};
    if (const auto n = image.field.fixed_modulus; !n.empty()) {
      arguments.push_back(fmt::format("--modulus={}", n));
    }
    if (format_ == CodeFormat::kPtx) arguments.emplace_back("--ptx");
    Subprocess process(generator_, std::move(arguments));
    std::string code;
    while (process.receive(code)) {
      while_waiting();
      Subprocess::await_any(std::array<const Subprocess*, 1>{&process});
    }
    const std::string failure = process.failure();
    if (!failure.empty() || code.empty()) throw Error("the generator failed: {}", failure);
    return code;
  }

 private:
  CodeFormat format_;
  std::filesystem::path generator_;
  std::filesystem::path nvrtc_;
};

}  // namespace

std::shared_ptr<Compiler> make_compiler(CodeFormat format) {
  return std::make_shared<GeneratorProcess>(format);
}

double compile_seconds(const Image& image) {
  return 1.5 + 0.12 * image.field.words / image.field.lanes;
}

}  // namespace limbsmith::gpu
