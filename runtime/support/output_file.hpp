#pragma once

#include <filesystem>
#include <string_view>

namespace limbsmith {

/// A new file that grows by whole records.
class OutputFile {
 public:
  /// Throws if the file exists: nothing that a user has is overwritten.
  explicit OutputFile(std::filesystem::path path);
  /// A failure that leaves the file empty removes it, so that it does not block the next try.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Writes all of `text`, or throws and leaves the file as it was.
  void append(std::string_view text);

 private:
  std::filesystem::path path_;
  bool created_ = false;
  int descriptor_;
  off_t size_ = 0;
};

}  // namespace limbsmith
