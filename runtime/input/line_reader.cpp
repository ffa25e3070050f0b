#include "input/line_reader.hpp"

#include <cerrno>
#include <cstdio>
#include <iostream>
#include <system_error>
#include <utility>

#include "input/typed_text.hpp"

namespace limbsmith {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kUtf16LittleEndianMark = "\xFF\xFE";
constexpr std::string_view kUtf16BigEndianMark = "\xFE\xFF";

/// While std::cin shares C's stdin, as it does by default, a failed read looks like the end.
bool standard_input_failed(const std::istream& input) {
  return input.rdbuf() == std::cin.rdbuf() && std::ferror(stdin) != 0;
}

}  // namespace

std::optional<Line> LineReader::next() {
  std::string bytes;
  while (inside_long_line_) {
    read_line(bytes);
    bytes.clear();
  }
  read_line(bytes);
  if (ended_ && bytes.empty()) return std::nullopt;

  ++number_;
  if (inside_long_line_) {
    throw BadLine(number_, fmt::format("longer than the limit of {} MiB", kMaxLineBytes >> 20));
  }
  return Line{number_, decode(std::move(bytes))};
}

void LineReader::read_line(std::string& bytes) {
  inside_long_line_ = false;
  while (!ended_ && !inside_long_line_) {
    const std::string unit = read_unit();
    const bool carriage_return = encodes(unit, '\r');
    const bool line_feed = encodes(unit, '\n');
    // Waiting to see whether LF follows a CR would stall a pipe, so the LF is dropped afterwards.
    if (std::exchange(after_carriage_return_, carriage_return) && line_feed) continue;
    if (carriage_return || line_feed) return;

    bytes += unit;
    inside_long_line_ = bytes.size() > kMaxLineBytes;
    if (number_ == 0 && (bytes == kUtf16LittleEndianMark || bytes == kUtf16BigEndianMark)) {
      encoding_ =
          bytes == kUtf16BigEndianMark ? Encoding::kUtf16BigEndian : Encoding::kUtf16LittleEndian;
      bytes.clear();
    }
  }
}

std::string LineReader::read_unit() {
  const std::size_t width = encoding_ == Encoding::kUtf8 ? 1 : 2;
  std::string unit;
  while (unit.size() < width) {
    const auto byte = read_byte();
    if (!byte) break;
    unit += *byte;
  }
  return unit;
}

std::optional<char> LineReader::read_byte() {
  char byte = 0;
  errno = 0;
  if (input_->get(byte)) return byte;

  const std::error_code cause(errno, std::generic_category());
  ended_ = true;
  if (input_->bad() || !input_->eof() || standard_input_failed(*input_)) {
    throw Error("cannot read the input: {}", cause ? cause.message() : "the stream has failed");
  }
  return std::nullopt;
}

bool LineReader::encodes(std::string_view unit, char ascii) const {
  if (encoding_ == Encoding::kUtf8) return unit.size() == 1 && unit[0] == ascii;
  const std::size_t low = encoding_ == Encoding::kUtf16LittleEndian ? 0 : 1;
  return unit.size() == 2 && unit[low] == ascii && unit[1 - low] == '\0';
}

std::string LineReader::decode(std::string bytes) const {
  try {
    if (encoding_ == Encoding::kUtf16LittleEndian) bytes = to_utf8(std::move(bytes), "UTF-16LE");
    if (encoding_ == Encoding::kUtf16BigEndian) bytes = to_utf8(std::move(bytes), "UTF-16BE");
  } catch (const Error& error) {
    throw BadLine(number_, error.what());
  }
  if (bytes.starts_with(kUtf8Mark)) bytes.erase(0, kUtf8Mark.size());
  return bytes;
}

}  // namespace limbsmith
