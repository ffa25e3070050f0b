#include "input/statement_reader.hpp"

#include <string>
#include <string_view>

#include "input/expression.hpp"
#include "input/typed_text.hpp"

namespace limbsmith {
namespace {

bool is_blank_text(std::string_view text) { return leading_blanks(text).size() == text.size(); }

/// Where the first mark of a comment is from `from` on, or the line's size.
std::size_t find_comment_mark(std::string_view line, std::size_t from) {
  bool after_blank = from == 0;
  for (std::string_view rest = line.substr(from); !rest.empty();) {
    if (rest.starts_with("//") || (after_blank && rest[0] == '#')) return line.size() - rest.size();
    const std::size_t blanks = leading_blanks(rest).size();
    after_blank = blanks > 0;
    rest.remove_prefix(after_blank ? blanks : 1);
  }
  return line.size();
}

std::size_t find_comment(std::string_view line, Comments comments) {
  const std::size_t mark = find_comment_mark(line, 0);
  if (mark == line.size() || comments == Comments::kAlways) return mark;
  const std::string_view before = line.substr(0, mark);
  if (is_blank_text(before.substr(before.rfind(';') + 1))) return mark;

  const bool slashes = line[mark] == '/';
  const std::size_t after = mark + (slashes ? 2 : 1);
  std::string_view operand = line.substr(after, find_comment_mark(line, after) - after);
  operand = operand.substr(0, operand.find(';'));
  const bool has_digit = operand.find_first_of(kDigits) != std::string_view::npos;
  const bool ambiguous = looks_like_arithmetic(operand) && (has_digit || !slashes);
  return ambiguous ? find_comment_mark(line, after) : mark;
}

/// Removes a final backslash, and the blanks after it.
bool take_backslash(std::string& text) {
  const std::size_t backslash = text.rfind('\\');
  if (backslash == std::string::npos || !is_blank_text(text.substr(backslash + 1))) return false;
  text.resize(backslash);
  return true;
}

}  // namespace

std::optional<Line> StatementReader::next() {
  std::optional<Line> statement;
  for (bool goes_on = true; goes_on;) {
    std::optional<Line> line = lines_.next();
    const bool has_text = line && !is_blank_text(line->text);
    if (line) line->text.resize(find_comment(line->text, comments_));
    if (statement && (!line || is_blank_text(line->text))) {
      throw BadLine(statement->number, "it is cut short: nothing follows its backslash");
    }
    if (!line) return std::nullopt;
    if (has_text && is_blank_text(line->text)) continue;

    goes_on = take_backslash(line->text);
    if (!statement) {
      statement = std::move(line);
    } else if (statement->text.size() <= kMaxLineBytes) {
      statement->text += line->text.substr(leading_blanks(line->text).size());
    }
  }
  try {
    if (statement->text.size() > kMaxLineBytes) {
      throw Error("with its continuations, longer than the limit of {} MiB", kMaxLineBytes >> 20);
    }
    check_text(statement->text);
  } catch (const Error& error) {
    throw BadLine(statement->number, error.what());
  }
  return statement;
}

}  // namespace limbsmith
