#include "harness.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "bench/images.hpp"
#include "support/parallel.hpp"

namespace limbsmith::test {
namespace {

constexpr int kSkipped = 77;  // the status of a test that Meson counts as skipped

DeviceSelector* chosen = nullptr;

std::string flattened(const nlohmann::json& value) {
  if (value.is_string()) return value;
  if (!value.is_array()) return value.is_null() ? "" : value.dump();
  return fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), " "));
}

/// Gives each test its own XDG_STATE_HOME, so that none reads or leaves a state file elsewhere.
class StateHome : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    setenv("XDG_STATE_HOME", folder_.emplace().path().c_str(), 1);
  }
  void OnTestEnd(const testing::TestInfo& /*test*/) override { folder_.reset(); }

  std::optional<TemporaryFolder> folder_;
};

/// Only on a machine without a card, or in a build that was asked to leave CUDA out.
bool may_skip_gpu_tests() {
  if (LIMBSMITH_CUDA_DISABLED) return true;
  std::string script = LIMBSMITH_HAS_CARD;
  char* const arguments[] = {script.data(), nullptr};
  pid_t child = 0;
  int status = 0;
  return posix_spawn(&child, script.c_str(), nullptr, nullptr, arguments, environ) == 0 &&
         waitpid(child, &status, 0) == child && WIFEXITED(status) &&
         WEXITSTATUS(status) == kSkipped;
}

int run_all(bool on_gpu) {
  const TemporaryFolder cache_home;
  setenv("XDG_CACHE_HOME", cache_home.path().c_str(), 1);
  Monitor silent;
  std::optional<DeviceSelector> made;
  try {
    made.emplace(DeviceChoice::parse(on_gpu ? "gpu" : "cpu"), available_cores(), silent,
                 gpu::Device::open, gpu::ImageSources{bench::all_images()});
  } catch (const Error& error) {
    const bool skipped = on_gpu && may_skip_gpu_tests();
    fmt::print("{}: {}\n", skipped ? "skipped" : "the tests cannot run", error.what());
    return skipped ? kSkipped : EXIT_FAILURE;
  }
  chosen = &*made;
  testing::UnitTest::GetInstance()->listeners().Append(new StateHome);  // which then owns it
  if (GTEST_FLAG_GET(filter) == "*") {
    GTEST_FLAG_SET(filter, on_gpu ? "*EitherBackend*:Gpu*" : "-Gpu*");
  }
  return RUN_ALL_TESTS();
}

}  // namespace

DeviceSelector& devices() { return *chosen; }

TemporaryFolder::TemporaryFolder() {
  std::string name = testing::TempDir() + "limbsmith-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot create {}", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code left;
  std::filesystem::remove_all(path_, left);
}

bool is_built(std::string_view kernel, int words) {
  return !devices().gpu_required() ||
         std::ranges::any_of(every_field(kernel), [&](const Placement& where) {
           return where.image->field.words >= words;
         });
}

std::vector<Placement> every_field(std::string_view kernel) {
  if (!devices().has_gpu()) throw Error("this test needs --gpu");
  gpu::Device& device = devices().device();
  std::vector<Placement> all;
  for (const gpu::Image& each : bench::all_images()) {
    if (each.name == kernel && each.is_embedded_for(device.card().architecture)) {
      all.push_back({&device, &each});
    }
  }
  if (all.empty() && kernel != "ecm_many") throw Error("no {} is built for this card", kernel);
  return all;
}

std::vector<Row> vectors(const std::string& name) {
  std::ifstream file(LIMBSMITH_VECTORS "/" + name + ".jsonl");
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    const auto object = nlohmann::json::parse(line);
    Row& row = rows.emplace_back();
    for (const auto& item : object.items()) row[item.key()] = flattened(item.value());
  }
  if (rows.empty()) throw Error("no vectors in {}", name);
  return rows;
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace limbsmith::test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the run too
  testing::InitGoogleTest(&argc, argv);
  return limbsmith::test::run_all(argc > 1 && std::string_view(argv[1]) == "--gpu");
}
