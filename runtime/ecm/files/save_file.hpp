#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "ecm/files/state.hpp"
#include "support/output_file.hpp"

namespace limbsmith::ecm {

/// A file of save lines. With a state, it outlives a crash: the next run takes it up again, and
/// does not repeat the lines that came after the last checkpoint.
class SaveFile {
 public:
  /// `state` may be null. `program` goes in each line, and may hold no semicolon.
  SaveFile(const std::filesystem::path& path, OutputFile::Mode mode, std::string program,
           State* state);

  const std::string& program() const { return program_; }

  void append(std::string_view lines);

  /// Some jobs have finished, and none of the next has begun.
  void end_portion();

  void flush_to_disk() { file_.flush_to_disk(); }
  /// The size that a checkpoint may record.
  std::uint64_t settled_size() const;

  /// After a failure: an empty file that this run has made would only block the next try.
  void remove_if_unused();

 private:
  std::string program_;
  std::optional<std::uint64_t> checkpoint_size_;
  OutputFile file_;
  std::filesystem::path new_path_;  // empty unless the same command would now refuse the file
  std::unordered_multiset<std::string> written_since_;  // by an earlier run, and yet to come again
  bool has_new_lines_ = false;
};

}  // namespace limbsmith::ecm
