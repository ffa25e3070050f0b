#pragma once

#include <string>

#include "cryptonight/benchmark.hpp"
#include "cryptonight/input_queue.hpp"

namespace limbsmith::app {

/// As sha256sum prints a file. A hex line gets its digest alone.
std::string as_text(const Input& input, const cryptonight::Digest& digest);
std::string as_json(const Input& input, const cryptonight::Digest& digest);

std::string as_text(const cryptonight::Report& report, const cryptonight::Variant& variant);
std::string as_json(const cryptonight::Report& report, const cryptonight::Variant& variant);

}  // namespace limbsmith::app
