#pragma once

#include <cstdint>
#include <filesystem>

namespace limbsmith {

/// The host memory, in bytes, that this process shares with its children and with other programs.
struct MachineMemory {
  std::uint64_t total = 0;
  std::uint64_t available = 0;  ///< now, without swapping; the file cache counts as available
};

/// The least that Linux and each cgroup above this process allow, in version 1 or 2.
/// `root` is the folder that holds proc/ and sys/.
MachineMemory machine_memory(const std::filesystem::path& root = "/");

/// How much more RLIMIT_AS and RLIMIT_DATA let this process map. A child has a limit of its own.
std::uint64_t address_space_left();

}  // namespace limbsmith
