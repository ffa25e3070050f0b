#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// UTF-8 text as people type or paste it. "Blanks" here are spaces of any width, tabs and quotes.

namespace limbsmith {

/// The bytes of the character that `text` starts with; empty if `text` is.
std::string_view first_character(std::string_view text);

std::size_t count_characters(std::string_view text);

std::string without_blanks(std::string_view text);

/// An argument made with "$(cat FILE)" keeps the CR of a CRLF.
std::string_view without_line_ending(std::string_view text);

/// How many characters of `text` precede the one at byte `offset` of without_blanks(text).
std::size_t characters_before(std::string_view text, std::size_t offset);

}  // namespace limbsmith
