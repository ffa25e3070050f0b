#include "dlog/exact_json.hpp"

#include <deque>
#include <set>
#include <vector>

#include "input/typed_text.hpp"
#include "support/error.hpp"

namespace limbsmith::app {
namespace {

/// The length of the string or comment that `text` starts with, or else 1.
std::size_t length_to_skip(std::string_view text) {
  if (text.starts_with("//")) return text.size();
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (!text.starts_with('"')) return 1;
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

/// The library rounds large numbers, or refuses them. This takes each number out of `text`, and
/// leaves one of the same form and width with at most two digits in a row.
std::deque<std::string> shorten_numbers(std::string& text) {
  std::deque<std::string> numbers;
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view rest = std::string_view(text).substr(start);
    if (!starts_with_any(rest, "-0123456789")) {
      start += length_to_skip(rest);
      continue;
    }
    const std::string& number =
        numbers.emplace_back(rest.substr(0, rest.find_first_not_of("+-.eE0123456789")));
    std::string stand_in;
    int run = 0;
    for (const char character : number) {
      run = kDigits.find(character) == std::string_view::npos ? 0 : run + 1;
      if (run <= 2) stand_in += character;
    }
    stand_in.resize(number.size(), ' ');
    text.replace(start, number.size(), stand_in);
    start += number.size();
  }
  return numbers;
}

}  // namespace

Json parse_exact_object(const std::string& text) {
  constexpr int kDeepest = 16;
  std::string shortened = text;
  std::deque<std::string> numbers = shorten_numbers(shortened);
  std::set<std::string> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > kDeepest) throw Error("the JSON is nested more than {} deep", kDeepest);
    if (depth == 1 && event == Json::parse_event_t::key && !keys.insert(parsed).second) {
      throw Error("{} is given twice", parsed.dump());
    }
    if (event == Json::parse_event_t::value && parsed.is_number()) {
      parsed = Json::binary({numbers.front().begin(), numbers.front().end()});
      numbers.pop_front();
    }
    return true;
  };
  try {
    Json object =
        Json::parse(shortened, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    if (!object.is_object()) throw Error("expected a JSON object");
    return object;
  } catch (const Json::parse_error& error) {
    check_text(text);
    throw Error("column {}: this is not a JSON object on one line", error.byte);
  }
}

std::optional<std::string> number_text(const Json& value) {
  if (!value.is_binary()) return std::nullopt;
  return std::string(value.get_binary().begin(), value.get_binary().end());
}

std::string dump_exact(const Json& value) {
  if (!value.is_structured()) return number_text(value).value_or(value.dump());
  std::vector<std::string> parts;
  for (const auto& item : value.items()) {
    const std::string key = value.is_object() ? Json(item.key()).dump() + ":" : "";
    parts.push_back(key + dump_exact(item.value()));
  }
  const std::string inside = fmt::to_string(fmt::join(parts, ","));
  return value.is_object() ? "{" + inside + "}" : "[" + inside + "]";
}

}  // namespace limbsmith::app
