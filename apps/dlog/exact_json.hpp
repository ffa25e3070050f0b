#pragma once

// JSON whose numbers keep the text that they were written with, whatever their size.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace limbsmith::app {

using Json = nlohmann::ordered_json;

/// Throws Error unless `text` is one object, with no key twice. Comments are allowed.
Json parse_exact_object(const std::string& text);

/// For parts of that object. Nothing if `value` is no number.
std::optional<std::string> number_text(const Json& value);
std::string dump_exact(const Json& value);

}  // namespace limbsmith::app
