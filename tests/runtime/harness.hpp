#pragma once

// Suites whose names begin with EitherBackend run on the CPU and, under --gpu, on the GPU.
// Those that begin with Gpu run only under --gpu.

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "gpu/device_selector.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::test {

/// The back end under test.
DeviceSelector& devices();

/// Whether the back end under test takes this width without compiling; the CPU always does.
bool is_built(std::string_view kernel, int words);

/// Each image of a kernel that the build has embedded for the GPU under test. Throws Error if there
/// is none, but for ecm_many, which a build of wide kernels lacks.
std::vector<Placement> every_field(std::string_view kernel);

/// It is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Each row of a file in tests/vectors. A list's items are joined by spaces, and null is "".
using Row = std::map<std::string, std::string>;
std::vector<Row> vectors(const std::string& name);

/// The message of the Error that `action` throws, or "" if it throws none.
std::string failure_of(const std::function<void()>& action);

}  // namespace limbsmith::test

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
