#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "pch/libraries.hpp"
