#include "input/typed_text.hpp"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>

#include "support/error.hpp"

namespace limbsmith {
namespace {

constexpr UChar32 kReplacement = 0xFFFD;

/// Takes the first character off. Bytes that are no character give kReplacement.
UChar32 take_character(std::string_view& text) {
  std::size_t size = 0;
  UChar32 character = 0;
  U8_NEXT_OR_FFFD(text, size, text.size(), character);
  text.remove_prefix(size);
  return character;
}

bool is_blank(std::string_view bytes) {
  if (bytes[0] >= '0' && bytes[0] <= '9') return false;  // nearly all, so it is quick
  const UChar32 character = take_character(bytes);
  return character == '\f' || character == '\v' || u_isblank(character) ||
         u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) ||
         u_hasBinaryProperty(character, UCHAR_QUOTATION_MARK);
}

}  // namespace

std::string_view first_character(std::string_view text) {
  std::string_view rest = text;
  if (!rest.empty()) take_character(rest);
  return text.substr(0, text.size() - rest.size());
}

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) take_character(text);
  return count;
}

std::string without_blanks(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    const auto character = first_character(text);
    if (!is_blank(character)) kept += character;
    text.remove_prefix(character.size());
  }
  return kept;
}

std::string_view without_line_ending(std::string_view text) {
  return text.substr(0, text.find_last_not_of("\r\n") + 1);
}

std::string_view leading_blanks(std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty() && is_blank(first_character(rest))) {
    rest.remove_prefix(first_character(rest).size());
  }
  return text.substr(0, text.size() - rest.size());
}

std::string abridged(std::string_view text) {
  constexpr std::size_t kEnd = 10;
  if (text.size() <= 3 * kEnd) return std::string(text);
  return fmt::format("{}...{}", text.substr(0, kEnd), text.substr(text.size() - kEnd));
}

void check_text(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error(
        "holds a NUL byte, as UTF-16 without a byte-order mark and binary data do; "
        "save the file as UTF-8");
  }
  while (!text.empty()) {
    if (take_character(text) == kReplacement) throw Error("not valid text; save the file as UTF-8");
  }
}

}  // namespace limbsmith
