#include "input/lists.hpp"

#include "input/typed_text.hpp"

namespace limbsmith {

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items(1);
  for (int depth = 0; !text.empty();) {
    const std::string_view character = first_character(text);
    text.remove_prefix(character.size());
    depth += static_cast<int>(character == "(") - static_cast<int>(character == ")");
    const bool is_bracket = character == "[" || character == "]";
    if (depth > 0 || !(is_bracket || character == "," || without_blanks(character).empty())) {
      items.back() += character;
      continue;
    }
    if (is_bracket) items.emplace_back(character);
    if (!items.back().empty()) items.emplace_back();
  }
  std::erase(items, "");
  return items;
}

}  // namespace limbsmith
