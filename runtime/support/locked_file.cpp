#include "support/locked_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace limbsmith {
namespace {

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

std::filesystem::path draft_of(std::filesystem::path path) { return path += "-draft"; }

bool is_named(int descriptor, const std::filesystem::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

}  // namespace

std::optional<LockedFile> LockedFile::lock(const std::filesystem::path& path, IfAbsent if_absent) {
  const bool create = if_absent == IfAbsent::kCreate;
  for (;;) {
    const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0666);
    if (descriptor < 0 && errno == ENOENT && !create) return std::nullopt;
    if (descriptor < 0) throw_errno();
    LockedFile file(path, descriptor);
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
    if (is_named(descriptor, path)) return file;  // else its owner has just replaced it
  }
}

LockedFile::LockedFile(std::filesystem::path path, int descriptor)
    : path_(std::move(path)), descriptor_(descriptor) {}

void LockedFile::replace(const std::function<void(const std::filesystem::path&)>& write) {
  const std::filesystem::path target = std::filesystem::canonical(path_);  // a link stays a link
  std::filesystem::remove(draft_of(target));
  std::optional<LockedFile> draft = lock(draft_of(target), IfAbsent::kCreate);
  if (!draft) throw std::system_error(std::make_error_code(std::errc::device_or_resource_busy));
  try {
    std::error_code unsupported;
    std::filesystem::permissions(draft->path_, std::filesystem::status(target).permissions(),
                                 unsupported);
    write(draft->path_);
    if (fsync(draft->descriptor_.get()) != 0) throw_errno();
    std::filesystem::rename(draft->path_, target);
  } catch (...) {
    draft->remove();
    throw;
  }
  std::swap(descriptor_, draft->descriptor_);
}

void LockedFile::remove() {
  unlink(draft_of(path_).c_str());
  unlink(path_.c_str());
}

}  // namespace limbsmith
