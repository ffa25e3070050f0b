#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// UTF-8 text as people type or paste it. "Blanks" here are spaces of any width, tabs and quotes.

namespace limbsmith {

inline constexpr std::string_view kDigits = "0123456789";
inline constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

inline bool starts_with_any(std::string_view text, std::string_view choices) {
  return !text.empty() && choices.find(text[0]) != std::string_view::npos;
}

/// Throws Error, with advice on saving the file, unless `text` is UTF-8 without NUL or
/// U+FFFD, which stands for bytes that could not be decoded.
void check_text(std::string_view text);

/// `text`, or its ends around "..." if it is too long for a message. It must be ASCII.
std::string abridged(std::string_view text);

/// The bytes of the character that `text` starts with; empty if `text` is.
std::string_view first_character(std::string_view text);

std::size_t count_characters(std::string_view text);

std::string without_blanks(std::string_view text);
std::string_view leading_blanks(std::string_view text);

/// An argument made with "$(cat FILE)" keeps the CR of a CRLF.
std::string_view without_line_ending(std::string_view text);

}  // namespace limbsmith
