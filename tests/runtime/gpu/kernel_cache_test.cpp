#include "gpu/kernel_cache.hpp"

#include <atomic>
#include <fstream>
#include <thread>

#include "harness.hpp"

namespace limbsmith::test::gpu_tests {
namespace {

class Caching : public testing::Test {
 protected:
  std::string get(const std::string& name, const std::string& content) {
    return gpu::KernelCache(folder, 3 << 20)
        .get(
            name,
            [&] {
              ++made;
              return content;
            },
            [] {});
  }

  TemporaryFolder home;
  std::filesystem::path folder = home.path() / "limbsmith" / "kernels";
  std::atomic<int> made = 0;
};

TEST_F(Caching, KeepsAnyBytesInAPrivateFolder) {
  const std::string bytes("\n\0\r\xff\0", 5);
  EXPECT_EQ(get("a", bytes), bytes);
  EXPECT_EQ(get("a", "other"), bytes);
  EXPECT_EQ(std::filesystem::status(folder).permissions(), std::filesystem::perms::owner_all);
}

TEST_F(Caching, ADamagedEntryIsMadeAgain) {
  const std::string code = "some code";
  get("a", code);
  const auto file = folder / "a.cached";
  const auto size = static_cast<int>(std::filesystem::file_size(file));
  for (int at = 0; at < size; ++at) {
    std::fstream(file, std::ios::in | std::ios::out).seekp(at).put('#');
    EXPECT_EQ(get("a", code), code);
    std::filesystem::resize_file(file, at);
    EXPECT_EQ(get("a", code), code);
  }
  EXPECT_EQ(made, 1 + 2 * size);
}

TEST_F(Caching, AFolderThatOthersCanWriteIsNotUsed) {
  get("a", "theirs");
  std::filesystem::permissions(folder, std::filesystem::perms::all);
  gpu::KernelCache cache(folder);
  EXPECT_EQ(cache.get(
                "a", [] { return "ours"; }, [] {}),
            "ours");
  EXPECT_CONTAINS(cache.fault(), "other users can write");
}

TEST_F(Caching, TheLeastRecentlyUsedLeaveWhenItIsFull) {
  const std::string large(900 << 10, 'x');
  for (const char* name : {"a", "b", "c", "a", "d"}) {
    get(name, large);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  std::string names;
  for (const auto& entry : gpu::KernelCache(folder).list()) names += entry.name;
  EXPECT_EQ(names, "dac");
}

TEST_F(Caching, OneOfManyMakesAnEntryAndAnotherTakesOverIfThatFails) {
  const auto make = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    if (++made == 1) throw Error("the first fails");
    return std::string("code");
  };
  std::atomic<int> served = 0;
  parallel_for(16, 16, [&](std::size_t /*thread*/) {
    failure_of([&] { served += gpu::KernelCache(folder).get("a", make, [] {}) == "code"; });
  });
  EXPECT_EQ(made, 2);
  EXPECT_EQ(served, 15);
}

}  // namespace
}  // namespace limbsmith::test::gpu_tests
