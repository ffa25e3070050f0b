#pragma once

// Suites whose names begin with EitherBackend run on the CPU and, under --gpu, on the GPU.
// Those that begin with Gpu run only under --gpu.

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "gpu/device_selector.hpp"
#include "numbers/integer.hpp"

namespace limbsmith::test {

/// The back end under test.
DeviceSelector& devices();

/// Whether the back end under test has a kernel this wide; the CPU always does.
bool serves(std::string_view image, int words);

/// Each image of that name that the GPU under test has code for. Throws Error if there is none.
std::vector<Placement> every_field(std::string_view image);

/// Each row of a file in tests/vectors. A list's items are joined by spaces, and null is "".
using Row = std::map<std::string, std::string>;
std::vector<Row> vectors(const std::string& name);

/// The message of the Error that `action` throws, or "" if it throws none.
std::string failure_of(const std::function<void()>& action);

}  // namespace limbsmith::test

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
