#include "support/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <exception>
#include <system_error>
#include <utility>

#include "support/error.hpp"

namespace limbsmith {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

/// Where a file cannot be locked, as on some network disks, it is written all the same.
class WriteLock {
 public:
  explicit WriteLock(int descriptor) : descriptor_(descriptor) { set(F_WRLCK); }
  ~WriteLock() { set(F_UNLCK); }
  WriteLock(const WriteLock&) = delete;
  WriteLock& operator=(const WriteLock&) = delete;

 private:
  void set(short type) const {
    struct flock whole_file {};
    whole_file.l_type = type;
    fcntl(descriptor_, F_SETLKW, &whole_file);
  }

  int descriptor_;
};

}  // namespace

OutputFile::OutputFile(std::filesystem::path path, Mode mode) : path_(std::move(path)) {
  // A pipe or a device, such as /dev/stdout, holds nothing that could be lost.
  std::error_code ignored;
  const bool special = std::filesystem::is_other(path_, ignored);
  created_ = !special && mode == Mode::kNew;
  const int access = special ? O_WRONLY : O_RDWR | O_CREAT | (created_ ? O_EXCL : 0);
  descriptor_ = open(path_.c_str(), access | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor_ >= 0) return;
  if (errno == EEXIST) throw Error("{} already exists, and is not overwritten", path_.string());
  fail_to("create");
}

OutputFile::~OutputFile() {
  if (created_ && size() == 0 && std::uncaught_exceptions() > 0) unlink(path_.c_str());
  close(descriptor_);
}

void OutputFile::append(std::string_view text) {
  if (text.empty()) return;
  const WriteLock lock(descriptor_);
  const std::uint64_t before = size();
  const bool in_mid_line = before > 0 && read_from(before - 1) != "\n";
  for (std::string_view rest : {std::string_view(in_mid_line ? "\n" : ""), text}) {
    while (!rest.empty()) {
      const ssize_t written = write(descriptor_, rest.data(), rest.size());
      if (written >= 0) {
        rest.remove_prefix(static_cast<std::size_t>(written));
      } else if (errno != EINTR) {
        const std::string cause = last_error();
        const bool whole =
            ftruncate(descriptor_, static_cast<off_t>(before)) == 0 || rest.size() == text.size();
        throw Error("cannot write {}: {}{}", path_.string(), cause,
                    whole ? "" : "; its last line may be cut short");
      }
    }
  }
}

std::uint64_t OutputFile::size() const {
  struct stat status {};
  return fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

void OutputFile::flush_to_disk() {
  if (size() > 0 && fdatasync(descriptor_) != 0) fail_to("write");
}

std::string OutputFile::whole_lines_from(std::uint64_t offset) {
  const WriteLock lock(descriptor_);
  std::string text = read_from(offset);
  if (text.empty() || text.ends_with('\n')) return text;
  text.resize(text.rfind('\n') + 1);
  if (ftruncate(descriptor_, static_cast<off_t>(offset + text.size())) != 0) fail_to("write");
  return text;
}

std::string OutputFile::read_from(std::uint64_t offset) const {
  std::string text(size() - offset, '\0');
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count =
        pread(descriptor_, &text[done], text.size() - done, static_cast<off_t>(offset + done));
    if (count <= 0) fail_to("read");
    done += static_cast<std::size_t>(count);
  }
  return text;
}

void OutputFile::fail_to(std::string_view action) const {
  throw Error("cannot {} {}: {}", action, path_.string(), last_error());
}

}  // namespace limbsmith
