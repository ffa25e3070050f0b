#pragma once

#include <cstdint>
#include <string_view>

namespace limbsmith {

/// A bound or a count, such as 11000, 11e3 or 1.1E+4, read exactly. Zero is allowed.
/// Throws an Error that says what to write for anything but a whole number below 2^64.
std::uint64_t parse_bound(std::string_view text);

/// A number of bytes, such as 4096, 64k, 512MiB, 1.5G or 2GB, rounded down.
/// K, M, G and T are powers of 1024 in every spelling. Throws an Error that says what to write.
std::uint64_t parse_size(std::string_view text);

/// Throws Error unless `text` is a positive number.
double parse_seconds(std::string_view text);

}  // namespace limbsmith
