#include <nlohmann/json.hpp>

#include "pch/libraries.hpp"
