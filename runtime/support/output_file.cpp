#include "support/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <exception>
#include <system_error>
#include <utility>

#include "support/error.hpp"

namespace limbsmith {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  // A pipe or a device, such as /dev/stdout, holds nothing that could be lost.
  std::error_code ignored;
  created_ = !std::filesystem::is_other(path_, ignored);
  const int creation = created_ ? O_CREAT | O_EXCL : 0;
  descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | creation, 0666);
  if (descriptor_ >= 0) return;
  if (errno == EEXIST) throw Error("{} already exists, and is not overwritten", path_.string());
  throw Error("cannot create {}: {}", path_.string(), last_error());
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (created_ && size_ == 0 && std::uncaught_exceptions() > 0) unlink(path_.c_str());
}

void OutputFile::append(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      const std::string cause = last_error();
      const bool whole = rest.size() == text.size() || ftruncate(descriptor_, size_) == 0;
      throw Error("cannot write {}: {}{}", path_.string(), cause,
                  whole ? "" : "; its last line may be cut short");
    }
  }
  size_ += static_cast<off_t>(text.size());
}

}  // namespace limbsmith
