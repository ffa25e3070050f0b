#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace limbsmith::gpu {

/// Named entries in a folder that only its owner can use, shared by all of that user's processes.
/// A damaged entry counts as absent. If the folder cannot be used, nothing is kept.
class KernelCache {
 public:
  static constexpr std::uintmax_t kMostBytes = 256 << 20;

  struct Entry {
    std::string name;
    std::uintmax_t bytes = 0;
    std::filesystem::file_time_type last_use;
  };

  /// Under $XDG_CACHE_HOME/limbsmith. Empty if the user has no home.
  static std::filesystem::path default_folder();

  explicit KernelCache(std::filesystem::path folder, std::uintmax_t most_bytes = kMostBytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// Without looking for damage.
  bool contains(std::string_view name) const;
  std::optional<std::string> read(std::string_view name) const;

  /// The entry, which is made if it is absent. Of several processes one calls `make`, and the
  /// others `while_waiting`. Either may throw.
  std::string get(std::string_view name, const std::function<std::string()>& make,
                  const std::function<void()>& while_waiting);

  /// Does nothing if another process is writing it.
  void write(std::string_view name, const std::string& content);
  void remove(std::string_view name) const;

  /// The last used first.
  std::vector<Entry> list() const;

  /// Why the last entry could not be kept, or nothing.
  const std::string& fault() const { return fault_; }

 private:
  std::filesystem::path path_of(std::string_view name) const;
  bool is_private() const;
  /// Returns false if another process has the entry. If it cannot be kept, `make` still runs.
  bool with_lock(std::string_view name, const std::function<std::optional<std::string>()>& make);
  void prune() const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
  std::string fault_;
};

}  // namespace limbsmith::gpu
