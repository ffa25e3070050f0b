#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "support/descriptor.hpp"

namespace limbsmith {

/// Keeps a file from other processes that ask for it in the same way. On a disk without locks,
/// every process gets it.
class LockedFile {
 public:
  enum class IfAbsent { kCreate, kGiveUp };

  /// Nothing if another process has the file. Throws std::system_error if it cannot be opened.
  static std::optional<LockedFile> lock(const std::filesystem::path& path, IfAbsent if_absent);

  const std::filesystem::path& path() const { return path_; }

  /// `write` fills an empty file, which then takes this one's place. At every moment, and after a
  /// crash, the path names a whole file. Throws std::system_error.
  void replace(const std::function<void(const std::filesystem::path& draft)>& write);

  /// Also removes a draft that a crash has left.
  void remove();

 private:
  LockedFile(std::filesystem::path path, int descriptor);

  std::filesystem::path path_;
  Descriptor descriptor_;
};

}  // namespace limbsmith
