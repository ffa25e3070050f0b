#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace limbsmith {

/// A text file that grows by whole lines. Several processes may append to one, as each holds
/// an fcntl lock while it writes.
class OutputFile {
 public:
  enum class Mode {
    kNew,  ///< throws if the file exists: nothing that a user has is overwritten
    kAppend,
  };

  explicit OutputFile(std::filesystem::path path, Mode mode = Mode::kNew);
  /// A failure that leaves a new file empty removes it, so that it does not block the next try.
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Writes all of `text`, from the start of a line, or throws and leaves the file as it was.
  void append(std::string_view text);

  /// 0 for a pipe or a device.
  std::uint64_t size() const;
  void flush_to_disk();

  /// The lines from `offset` on. A last one that a crash has cut short is removed from the file.
  std::string whole_lines_from(std::uint64_t offset);

 private:
  std::string read_from(std::uint64_t offset) const;
  [[noreturn]] void fail_to(std::string_view action) const;

  std::filesystem::path path_;
  bool created_ = false;
  int descriptor_;
};

}  // namespace limbsmith
