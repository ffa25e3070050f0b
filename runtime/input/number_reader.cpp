#include "input/number_reader.hpp"

#include <utility>

#include "input/expression.hpp"
#include "input/typed_text.hpp"

namespace limbsmith {

std::optional<InputNumber> NumberReader::next() {
  while (const auto field = next_field()) {
    std::string expression = without_blanks(field->text);
    if (expression.empty()) continue;

    if (expression.starts_with("METHOD=")) {
      offset_ = line_.text.size();  // its other fields would each be an error too
      throw BadLine(line_.number, "this is a save line, which needs -resume");
    }
    return InputNumber{line_.number, std::move(expression), positive_value(*field)};
  }
  return std::nullopt;
}

std::optional<NumberReader::Field> NumberReader::next_field() {
  if (offset_ >= line_.text.size()) {
    auto line = lines_.next();
    if (!line) return std::nullopt;
    line_ = std::move(*line);
    offset_ = 0;
    column_ = 1;
  }
  const auto rest = std::string_view(line_.text).substr(offset_);
  const Field field{rest.substr(0, rest.find(';')), column_};
  offset_ += field.text.size() + 1;
  column_ += count_characters(field.text) + 1;
  return field;
}

Integer NumberReader::positive_value(const Field& field) const {
  Integer value;
  try {
    value = evaluate(field.text, field.column);
  } catch (const Error& error) {
    throw BadLine(line_.number, error.what());
  }
  if (value == 0) throw BadLine(line_.number, "the number must be positive, but is zero");
  if (value < 0) throw BadLine(line_.number, "the number must be positive, but is negative");
  return value;
}

}  // namespace limbsmith
