#include "gpu/kernel_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>
#include <thread>

#include "support/checksum.hpp"
#include "support/error.hpp"
#include "support/folders.hpp"
#include "support/locked_file.hpp"

namespace limbsmith::gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEntrySuffix = ".cached";

/// A file has this line before its content.
std::string heading_for(std::string_view content) {
  return fmt::format("{:016x}\n", checksum_of_bytes(content));
}

void write_entry(const fs::path& path, const std::string& content) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << heading_for(content) << content << std::flush)) {
    throw std::system_error(errno, std::generic_category());
  }
}

}  // namespace

fs::path KernelCache::default_folder() {
  const auto folder = user_folder("XDG_CACHE_HOME", ".cache");
  return folder ? *folder / "kernels" : fs::path();
}

bool KernelCache::contains(std::string_view name) const {
  std::error_code absent;
  return fs::file_size(path_of(name), absent) > 0 && !absent && is_private();
}

std::optional<std::string> KernelCache::read(std::string_view name) const {
  if (!contains(name)) return std::nullopt;
  std::ifstream file(path_of(name), std::ios::binary);
  std::string heading;
  std::ostringstream content;
  std::getline(file, heading);
  content << file.rdbuf();
  if (heading + '\n' != heading_for(content.view())) return std::nullopt;
  std::error_code read_only;
  fs::last_write_time(path_of(name), fs::file_time_type::clock::now(), read_only);
  return std::move(content).str();
}

std::string KernelCache::get(std::string_view name, const std::function<std::string()>& make,
                             const std::function<void()>& while_waiting) {
  std::optional<std::string> content;
  const auto make_if_absent = [&]() -> std::optional<std::string> {
    if ((content = read(name))) return std::nullopt;  // it has come since the last look
    return content = make();
  };
  while (!(content = read(name)) && !with_lock(name, make_if_absent)) {
    while_waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return *content;
}

void KernelCache::write(std::string_view name, const std::string& content) {
  with_lock(name, [&] { return content; });
}

void KernelCache::remove(std::string_view name) const {
  if (folder_.empty()) return;
  std::error_code absent;
  fs::remove(path_of(name), absent);
  fs::remove(path_of(name) += "-draft", absent);
}

std::vector<KernelCache::Entry> KernelCache::list() const {
  std::vector<Entry> entries;
  std::error_code error;
  for (const auto& file : fs::directory_iterator(folder_, error)) {
    if (file.path().extension() != kEntrySuffix) continue;
    Entry entry{file.path().stem().string(), file.file_size(error), file.last_write_time(error)};
    if (!error) entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, std::greater(), &Entry::last_use);
  return entries;
}

fs::path KernelCache::path_of(std::string_view name) const {
  return folder_ / fmt::format("{}{}", name, kEntrySuffix);
}

/// Its content is run as code, so nobody else may have written it.
bool KernelCache::is_private() const {
  struct stat folder {};
  return stat(folder_.c_str(), &folder) == 0 && folder.st_uid == geteuid() &&
         (folder.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

// The entry's own file is the lock. It is empty until it is made.
bool KernelCache::with_lock(std::string_view name,
                            const std::function<std::optional<std::string>()>& make) {
  std::optional<LockedFile> file;
  const auto attempt = [&](const auto& action) {
    try {
      action();
      fault_.clear();
    } catch (const std::system_error& error) {
      fault_ = fmt::format("{} cannot be written: {}", folder_.string(), error.code().message());
    } catch (const Error& error) {
      fault_ = error.what();
    }
  };
  attempt([&] {
    if (folder_.empty()) throw Error("neither XDG_CACHE_HOME nor HOME names a folder");
    fs::create_directories(folder_.parent_path());
    if (mkdir(folder_.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
      throw std::system_error(errno, std::generic_category());
    }
    if (!is_private()) throw Error("other users can write to {}", folder_.string());
    file = LockedFile::lock(path_of(name), LockedFile::IfAbsent::kCreate);
  });
  if (!file && fault_.empty()) return false;
  std::optional<std::string> content;
  try {
    content = make();
  } catch (...) {
    if (file) file->remove();
    throw;
  }
  if (!file || !content) return true;
  attempt([&] { file->replace([&](const fs::path& draft) { write_entry(draft, *content); }); });
  prune();
  return true;
}

void KernelCache::prune() const {
  constexpr std::uintmax_t kLeastFileBytes = 4096;
  std::uintmax_t total = 0;
  for (const Entry& entry : list()) {
    total += std::max(entry.bytes, kLeastFileBytes);
    if (total > most_bytes_) remove(entry.name);
  }
}

}  // namespace limbsmith::gpu
