#include "support/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

namespace limbsmith {
namespace {

constexpr std::uint64_t kKibibyte = 1024;

/// Where one version of cgroups keeps its figures.
struct CgroupFiles {
  std::string_view controller;  ///< as /proc/self/cgroup names it
  std::string_view mount;
  std::array<std::string_view, 2> limits;
  std::string_view usage;
  std::array<std::string_view, 2> cache_keys;  ///< in memory.stat
};

constexpr std::array<CgroupFiles, 2> kCgroupVersions{{
    {"memory",
     "sys/fs/cgroup/memory",
     {"memory.limit_in_bytes", "memory.memsw.limit_in_bytes"},
     "memory.usage_in_bytes",
     {"total_inactive_file", "total_active_file"}},
    {"",
     "sys/fs/cgroup",
     {"memory.max", "memory.high"},
     "memory.current",
     {"inactive_file", "active_file"}},
}};

/// The number after `key` at the start of a line. A limit of "max" is no number.
std::optional<std::uint64_t> number_in(const std::filesystem::path& path,
                                       std::string_view key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::uint64_t number = 0;
    if (line.starts_with(key) && std::istringstream(line.substr(key.size())) >> number) {
      return number;
    }
  }
  return std::nullopt;
}

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) {
  return limit - std::min(limit, used);
}

void apply_cgroup(MachineMemory& memory, const std::filesystem::path& folder,
                  const CgroupFiles& files) {
  for (const std::string_view name : files.limits) {
    const std::optional<std::uint64_t> limit = number_in(folder / name);
    if (!limit) continue;
    std::uint64_t used = number_in(folder / files.usage).value_or(0);
    for (const std::string_view key : files.cache_keys) {
      used = left_of(used, number_in(folder / "memory.stat", key).value_or(0));
    }
    memory = {std::min(memory.total, *limit), std::min(memory.available, left_of(*limit, used))};
  }
}

/// A line of /proc/self/cgroup is "ID:CONTROLLER,...:PATH".
std::optional<std::filesystem::path> cgroup_of(const std::filesystem::path& root,
                                               std::string_view controller) {
  std::ifstream file(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(std::getline(std::getline(file, id, ':'), controllers, ':'), path)) {
    if (("," + controllers + ",").find("," + std::string(controller) + ",") != std::string::npos) {
      return path;
    }
  }
  return std::nullopt;
}

std::uint64_t pages_in_bytes(int pages_name) {
  return static_cast<std::uint64_t>(sysconf(pages_name)) * sysconf(_SC_PAGESIZE);
}

}  // namespace

MachineMemory machine_memory(const std::filesystem::path& root) {
  const auto reported = [&](std::string_view key, int pages_name) {
    const auto kibibytes = number_in(root / "proc/meminfo", key);
    return kibibytes ? *kibibytes * kKibibyte : pages_in_bytes(pages_name);
  };
  MachineMemory memory{reported("MemTotal:", _SC_PHYS_PAGES),
                       reported("MemAvailable:", _SC_AVPHYS_PAGES)};
  for (const CgroupFiles& files : kCgroupVersions) {
    const auto group = cgroup_of(root, files.controller);
    if (!group) continue;
    // In a container the mount itself is the group, and the folders below it are absent.
    for (std::filesystem::path path = group->relative_path();; path = path.parent_path()) {
      apply_cgroup(memory, root / files.mount / path, files);
      if (path.empty()) break;
    }
  }
  return memory;
}

std::uint64_t address_space_left() {
  const auto left = [](auto resource, std::string_view key) -> std::uint64_t {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
      return std::numeric_limits<std::uint64_t>::max();
    }
    return left_of(limit.rlim_cur, number_in("/proc/self/status", key).value_or(0) * kKibibyte);
  };
  return std::min(left(RLIMIT_AS, "VmSize:"), left(RLIMIT_DATA, "VmData:"));
}

}  // namespace limbsmith
