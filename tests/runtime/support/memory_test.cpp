#include "support/memory.hpp"

#include <fstream>
#include <map>

#include "harness.hpp"

namespace limbsmith::test::support_tests {
namespace {

/// Of a machine with 1000 KiB, of which 600 are available, and these further files.
std::pair<std::uint64_t, std::uint64_t> memory_with(std::map<std::string, std::string> files) {
  const TemporaryFolder folder;
  files["proc/meminfo"] = "MemTotal: 1000 kB\nMemFree: 1 kB\nMemAvailable: 600 kB\n";
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << content;
  }
  const auto [total, available] = machine_memory(folder / "");
  return {total, available};
}

TEST(Memory, WithoutALimitItIsTheMachines) {
  const std::pair<std::uint64_t, std::uint64_t> all{1024'000, 614'400};
  EXPECT_EQ(memory_with({}), all);
  EXPECT_EQ(memory_with({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/memory.max", "max\n"}}),
            all);
}

TEST(Memory, TheTightestCgroupAboveCountsAndItsCacheIsFree) {
  const auto [total, available] =
      memory_with({{"proc/self/cgroup", "0::/job/step\n"},
                   {"sys/fs/cgroup/job/step/memory.max", "9000\n"},
                   {"sys/fs/cgroup/job/memory.max", "5000\n"},
                   {"sys/fs/cgroup/job/memory.current", "3000\n"},
                   {"sys/fs/cgroup/job/memory.stat", "inactive_file 700\nactive_file 50\n"}});
  EXPECT_EQ(total, 5000);
  EXPECT_EQ(available, 2750);
}

TEST(Memory, AContainerOfVersion1SeesItsGroupAtTheMount) {
  const auto [total, available] =
      memory_with({{"proc/self/cgroup", "5:cpu:/x\n4:blkio,memory:/docker/1f\n"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "4000\n"},
                   {"sys/fs/cgroup/memory/memory.usage_in_bytes", "4100\n"}});
  EXPECT_EQ(total, 4000);
  EXPECT_EQ(available, 0);
}

}  // namespace
}  // namespace limbsmith::test::support_tests
