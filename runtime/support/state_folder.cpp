#include "support/state_folder.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <random>
#include <sstream>
#include <string>
#include <system_error>

#include "support/checksum.hpp"
#include "support/error.hpp"
#include "support/folders.hpp"

namespace limbsmith {
namespace {

constexpr std::chrono::days kOldestStateFile{30};
constexpr std::size_t kMostStateFiles = 500;

struct StateFile {
  std::filesystem::path path;
  std::chrono::system_clock::duration age;
  std::chrono::system_clock::duration run_time;
};

std::string name_prefix(std::string_view job) {
  return fmt::format("{:015x}-", checksum_of_bytes(job));
}

/// Those of the longest runs first. A file that we have not named is left out.
std::vector<StateFile> list_state_files(const std::filesystem::path& folder) {
  using Clock = std::chrono::system_clock;
  std::vector<StateFile> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    std::istringstream name(entry.path().filename().string());
    std::uint64_t hash = 0;
    std::uint32_t start = 0;
    (name >> std::hex >> hash).ignore() >> std::dec >> start;
    const auto written = entry.last_write_time(error);
    if (!name || error || entry.path().extension() != ".state") continue;
    const auto end = std::chrono::file_clock::to_sys(written);
    files.push_back({entry.path(), Clock::now() - end, end - Clock::from_time_t(start)});
  }
  std::ranges::sort(files, std::greater(), &StateFile::run_time);
  return files;
}

}  // namespace

std::optional<std::filesystem::path> default_state_folder() {
  return user_folder("XDG_STATE_HOME", ".local/state");
}

std::vector<std::filesystem::path> state_files_of(const std::filesystem::path& folder,
                                                  std::string_view job) {
  const std::string prefix = name_prefix(job);
  std::vector<std::filesystem::path> paths;
  for (const StateFile& file : list_state_files(folder)) {
    if (file.path.filename().string().starts_with(prefix)) paths.push_back(file.path);
  }
  return paths;
}

LockedFile new_state_file(const std::filesystem::path& folder, std::string_view job) {
  if (std::filesystem::create_directories(folder)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  }
  for (std::random_device random;;) {
    const std::string name = fmt::format("{}{}-{:08x}{:08x}.state", name_prefix(job),
                                         std::time(nullptr), random(), random());
    if (auto file = LockedFile::lock(folder / name, LockedFile::IfAbsent::kCreate)) {
      return std::move(*file);
    }
  }
}

void prune_state_files(const std::filesystem::path& folder) {
  std::size_t kept = 0;
  for (const StateFile& file : list_state_files(folder)) {
    if (file.age < kOldestStateFile && ++kept <= kMostStateFiles) continue;
    try {
      if (auto unused = LockedFile::lock(file.path, LockedFile::IfAbsent::kGiveUp)) {
        unused->remove();
      }
    } catch (const std::system_error&) {
      continue;  // another user's
    }
  }
}

}  // namespace limbsmith
