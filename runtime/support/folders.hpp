#pragma once

// Where the user's files and the runtime's helper programs are.

#include <filesystem>
#include <optional>
#include <string_view>

namespace limbsmith {

/// $`variable`/limbsmith, or else ~/`usual`/limbsmith. Nothing if the user has no home.
std::optional<std::filesystem::path> user_folder(const char* variable, std::string_view usual);

/// A program that was built with this library, by its paths from the library's folder in a build
/// and in an installed tree. Throws Error if it is at neither.
std::filesystem::path helper_program(std::string_view built, std::string_view installed);

}  // namespace limbsmith
