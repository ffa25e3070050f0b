#include "input/typed_text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "support/error.hpp"

namespace limbsmith {
namespace {

constexpr auto kBlanks = std::to_array<std::string_view>({
    " ",      "\t",     "\f",     "\v",                          // ASCII
    "\u00A0", "\u2007", "\u202F",                                // no-break spaces
    "\u2002", "\u2003", "\u2008", "\u2009", "\u200A", "\u3000",  // thin and wide spaces
    "\u200B", "\u2060", "\uFEFF",                                // spaces without width
    "\"",     "'",      "\u2018", "\u2019", "\u201C", "\u201D",  // straight and curly quotes
});

bool is_blank(std::string_view character) {
  if (character[0] >= '0' && character[0] <= '9') return false;  // nearly all, so it is quick
  return std::ranges::find(kBlanks, character) != kBlanks.end();
}

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

}  // namespace

std::string_view first_character(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && !starts_character(text[size])) ++size;
  return text.substr(0, size);
}

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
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

std::string to_utf8(std::string bytes, const char* encoding) {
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

  if (unread != 0) throw Error("not valid {}; save the file as UTF-8", encoding);
  text.resize(text.size() - room);
  return text;
}

void check_text(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error(
        "holds a NUL byte, as UTF-16 without a byte-order mark and binary data do; "
        "save the file as UTF-8");
  }
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (!std::ranges::all_of(text, is_ascii)) to_utf8(std::string(text), "UTF-8");
}

}  // namespace limbsmith
