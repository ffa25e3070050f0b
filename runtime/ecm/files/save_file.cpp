#include "ecm/files/save_file.hpp"

#include <utility>

#include "support/error.hpp"

namespace limbsmith::ecm {
namespace {

/// The size that the state records for the file. A new named state records it before the file is
/// made, so that no crash leaves a file which the next run would refuse.
std::optional<std::uint64_t> claim(const std::filesystem::path& path, OutputFile::Mode mode,
                                   State* state) {
  if (state == nullptr) return std::nullopt;
  if (const auto size = state->save_size()) return size;
  if (state->store().automatic()) return std::nullopt;
  std::error_code absent;
  const std::uint64_t size = std::filesystem::file_size(path, absent);
  if (!absent && mode == OutputFile::Mode::kNew) return std::nullopt;
  state->record_save_size(absent ? 0 : size);
  return state->save_size();
}

void for_each_line(std::string_view text, const auto& visit) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n') + 1);
    visit(std::string(line));
    text.remove_prefix(line.size());
  }
}

}  // namespace

SaveFile::SaveFile(const std::filesystem::path& path, OutputFile::Mode mode, std::string program,
                   State* state)
    : program_(std::move(program)),
      checkpoint_size_(claim(path, mode, state)),
      file_(path, checkpoint_size_ ? OutputFile::Mode::kAppend : mode) {
  if (!checkpoint_size_) {
    if (mode == OutputFile::Mode::kNew && std::filesystem::is_regular_file(path)) new_path_ = path;
    return;
  }
  if (file_.size() < *checkpoint_size_) {
    throw Error("{} has lost lines that the state file counts on", path.string());
  }
  for_each_line(file_.whole_lines_from(*checkpoint_size_),
                [&](std::string line) { written_since_.insert(std::move(line)); });
}

void SaveFile::append(std::string_view lines) {
  if (written_since_.empty()) return file_.append(lines);
  std::string fresh;
  for_each_line(lines, [&](const std::string& line) {
    if (written_since_.extract(line).empty()) fresh += line;
  });
  file_.append(fresh);
  has_new_lines_ = has_new_lines_ || !fresh.empty();
}

/// The earlier run stopped in the first portion with new lines, so the rest are other programs'.
void SaveFile::end_portion() {
  if (has_new_lines_) written_since_.clear();
}

std::uint64_t SaveFile::settled_size() const {
  return written_since_.empty() ? file_.size() : checkpoint_size_.value_or(0);
}

void SaveFile::remove_if_unused() {
  std::error_code ignored;
  if (!new_path_.empty() && file_.size() == 0) std::filesystem::remove(new_path_, ignored);
}

}  // namespace limbsmith::ecm
