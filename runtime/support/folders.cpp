#include "support/folders.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "support/error.hpp"

namespace limbsmith {
namespace {

std::filesystem::path find_library_folder() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&helper_program), &library) == 0) return {};
  std::error_code unknown;
  return std::filesystem::canonical(library.dli_fname, unknown).parent_path();
}

// The loader's path may be relative, so it is read before the program can change its folder.
const std::filesystem::path kLibraryFolder = find_library_folder();

}  // namespace

std::optional<std::filesystem::path> user_folder(const char* variable, std::string_view usual) {
  for (const auto& [name, below] :
       {std::pair(variable, std::string_view()), std::pair("HOME", usual)}) {
    const char* const base = std::getenv(name);
    if (base != nullptr && base[0] == '/') return std::filesystem::path(base) / below / "limbsmith";
  }
  return std::nullopt;
}

std::filesystem::path helper_program(std::string_view built, std::string_view installed) {
  for (const std::string_view relative : {installed, built}) {
    std::error_code absent;
    const std::filesystem::path path = kLibraryFolder / relative;
    if (std::filesystem::is_regular_file(path, absent)) return path.lexically_normal();
  }
  throw Error("{} is missing", (kLibraryFolder / installed).lexically_normal().string());
}

}  // namespace limbsmith
