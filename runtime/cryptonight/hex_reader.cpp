#include "cryptonight/hex_reader.hpp"

#include <charconv>

#include "input/typed_text.hpp"

namespace limbsmith::cryptonight {
namespace {

/// The byte of the two digits that `text` starts with, if it does.
std::optional<std::uint8_t> leading_byte(std::string_view text) {
  std::uint8_t byte = 0;
  if (text.size() < 2 ||
      std::from_chars(text.data(), text.data() + 2, byte, 16).ptr != text.data() + 2) {
    return std::nullopt;
  }
  return byte;
}

/// Why no byte starts at `offset`, where there is no blank either.
std::string fault_at(std::string_view text, std::size_t offset) {
  const std::size_t stop = std::min(text.find_first_not_of(kHexDigits, offset), text.size());
  const std::string_view character = first_character(text.substr(stop));
  const std::size_t column = count_characters(text.substr(0, stop));
  if (without_blanks(character).empty()) {
    return fmt::format("an odd number of hex digits ends at column {}; a byte takes two", column);
  }
  return fmt::format("{:?} at column {} is not a hex digit", character, column + 1);
}

std::vector<std::uint8_t> decode(std::string_view text, std::size_t line) {
  std::vector<std::uint8_t> bytes;
  bool prefixed = false;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::string_view rest = text.substr(offset);
    if (const auto byte = leading_byte(rest)) {
      bytes.push_back(*byte);
      offset += 2;
    } else if (bytes.empty() && !prefixed && (rest.starts_with("0x") || rest.starts_with("0X"))) {
      prefixed = true;
      offset += 2;
    } else if (without_blanks(first_character(rest)).empty()) {
      offset += first_character(rest).size();
    } else {
      throw BadLine(line, fault_at(text, offset));
    }
  }
  return bytes;
}

}  // namespace

std::optional<HexInput> HexReader::next() {
  const auto line = lines_.next();
  if (!line) return std::nullopt;
  return HexInput{line->number, decode(line->text, line->number)};
}

}  // namespace limbsmith::cryptonight
