#include "input/typed_text.hpp"

#include <algorithm>
#include <array>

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

std::size_t characters_before(std::string_view text, std::size_t offset) {
  std::size_t count = 0;
  for (std::size_t kept = 0; !text.empty(); ++count) {
    const auto character = first_character(text);
    if (!is_blank(character)) kept += character.size();
    if (kept > offset) break;
    text.remove_prefix(character.size());
  }
  return count;
}

}  // namespace limbsmith
