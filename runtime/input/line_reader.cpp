#include "input/line_reader.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <iostream>
#include <system_error>
#include <utility>

namespace limbsmith {
namespace {

constexpr std::size_t kBytesToDecode = 1024;

/// While std::cin shares C's stdin, as it does by default, a failed read looks like the end.
bool standard_input_failed(const std::istream& input) {
  return input.rdbuf() == std::cin.rdbuf() && std::ferror(stdin) != 0;
}

}  // namespace

std::optional<Line> LineReader::next() {
  for (std::size_t searched = 0;;) {
    // Waiting to see whether LF follows a CR would stall a pipe, so the LF is dropped afterwards.
    if (!text_.empty() && std::exchange(after_carriage_return_, false) && text_[0] == '\n') {
      text_.erase(0, 1);
    }
    const std::size_t end = std::min(text_.find_first_of("\r\n", searched), text_.size());
    if (end > kMaxLineBytes) {
      text_.erase(0, end);
      searched = 0;
      if (std::exchange(inside_long_line_, true)) continue;
      throw BadLine(++number_, fmt::format("longer than the limit of {} MiB", kMaxLineBytes >> 20));
    }
    if (end == text_.size() && !ended_) {
      searched = end;
      decode_more();
      continue;
    }
    if (text_.empty()) return std::nullopt;
    std::string line = text_.substr(0, end);
    after_carriage_return_ = text_[end] == '\r';
    text_.erase(0, end + 1);
    searched = 0;
    if (std::exchange(inside_long_line_, false)) continue;
    if (constexpr std::string_view kMark = "\uFEFF"; line.starts_with(kMark)) {
      line.erase(0, kMark.size());  // each of several joined files may have one
    }
    return Line{++number_, std::move(line)};
  }
}

void LineReader::decode_more() {
  UErrorCode status = U_ZERO_ERROR;
  // A character that has begun may be a line ending.
  const bool has_begun = decoder_ && ucnv_toUCountPending(decoder_.get(), &status) > 0;
  const std::string bytes = read_bytes(has_begun ? 1 : kBytesToDecode);
  if (!decoder_) {
    const char* marked = ucnv_detectUnicodeSignature(
        bytes.data(), static_cast<std::int32_t>(bytes.size()), nullptr, &status);
    decoder_.reset(ucnv_open(marked != nullptr ? marked : "UTF-8", &status), ucnv_close);
  }
  std::array<UChar, 2 * kBytesToDecode> units;
  UChar* end = units.data();
  const char* unread = bytes.data();
  ucnv_toUnicode(decoder_.get(), &end, units.data() + units.size(), &unread, unread + bytes.size(),
                 nullptr, static_cast<UBool>(ended_), &status);
  if (U_FAILURE(status)) {
    ended_ = true;
    throw Error("cannot decode the input: {}", u_errorName(status));
  }
  icu::UnicodeString(false, units.data(), static_cast<std::int32_t>(end - units.data()))
      .toUTF8String(text_);
}

std::string LineReader::read_bytes(std::size_t most) {
  std::string bytes;
  errno = 0;
  for (char byte = 0; input_->get(byte);) {
    bytes += byte;
    if (byte == '\n' || byte == '\r' || bytes.size() == most) return bytes;
  }
  const std::error_code cause(errno, std::generic_category());
  ended_ = true;
  if (input_->bad() || !input_->eof() || standard_input_failed(*input_)) {
    text_.clear();
    throw Error("cannot read the input: {}", cause ? cause.message() : "the stream has failed");
  }
  return bytes;
}

}  // namespace limbsmith
