#include "input/line_reader.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <system_error>
#include <utility>

namespace limbsmith {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kUtf16LittleEndianMark = "\xFF\xFE";
constexpr std::string_view kUtf16BigEndianMark = "\xFE\xFF";

/// Nothing if `bytes` is not valid in `encoding`.
std::optional<std::string> to_utf8(std::string bytes, const char* encoding) {
  std::string text(bytes.size() * 3 / 2, '\0');  // two bytes of UTF-16 become at most three
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();

  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error("this system's iconv cannot read {}", encoding);
  }
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);

  if (unread != 0) return std::nullopt;
  text.resize(text.size() - room);
  return text;
}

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
  const char* name = "UTF-8";
  if (encoding_ == Encoding::kUtf16LittleEndian) name = "UTF-16LE";
  if (encoding_ == Encoding::kUtf16BigEndian) name = "UTF-16BE";

  auto text = to_utf8(std::move(bytes), name);
  if (!text) throw BadLine(number_, fmt::format("not valid {}; save the file as UTF-8", name));
  if (text->find('\0') != std::string::npos) {
    throw BadLine(number_,
                  "holds a NUL byte, as UTF-16 without a byte-order mark and binary data do; "
                  "save the file as UTF-8");
  }
  if (text->starts_with(kUtf8Mark)) text->erase(0, kUtf8Mark.size());
  return std::move(*text);
}

}  // namespace limbsmith
