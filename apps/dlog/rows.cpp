#include "dlog/rows.hpp"

#include "dlog/exact_json.hpp"
#include "input/expression.hpp"
#include "input/typed_text.hpp"

namespace limbsmith::app {
namespace {

mpz_class number(const Json& value) {
  if (value.is_string()) return to_gmp(evaluate(value.get<std::string>()));
  const auto text = number_text(value);
  if (!text) throw Error("expected a whole number");
  if (text->find('.') != std::string::npos) {
    throw Error("{} may have been rounded; write all its digits, without a point", abridged(*text));
  }
  return to_gmp(evaluate(*text));
}

std::vector<mpz_class> numbers(const Json& list) {
  if (!list.is_array()) throw Error("expected a list");
  std::vector<mpz_class> values;
  for (const Json& value : list) values.push_back(number(value));
  return values;
}

DlogProblem::Interval interval(const Json& list) {
  const std::vector<mpz_class> ends = numbers(list);
  if (ends.size() != 2) throw Error("expected the two ends");
  return {ends[0], ends[1]};
}

/// Returns false for a key that means nothing here.
bool read_member(Row& row, const std::string& key, const Json& value) {
  DlogProblem& problem = row.problem;
  if (key == "name") {
    row.name = dump_exact(value);
  } else if (key == "modulus") {
    problem.modulus = number(value);
  } else if (key == "base") {
    problem.base = number(value);
  } else if (key == "target") {
    problem.target = number(value);
  } else if (key == "interval") {
    problem.interval = interval(value);
  } else if (key == "order") {
    problem.order = number(value);
  } else if (key == "order_factors") {
    problem.order_factors = numbers(value);
  } else if (key == "factors_of_modulus" || key == "modulus_factors") {
    problem.modulus_factors = numbers(value);
  } else {
    return key == "answer" || key == "note";
  }
  return true;
}

Row read_row(const Line& line, Monitor& monitor) {
  const Json object = parse_exact_object(line.text);
  for (const char* key : {"modulus", "base", "target"}) {
    if (!object.contains(key) || object[key].is_null()) throw Error("\"{}\" is missing", key);
  }
  Row row{line.number, {}, {}};
  for (const auto& item : object.items()) {
    const std::string quoted = Json(item.key()).dump();
    try {
      if (item.value().is_null() || read_member(row, item.key(), item.value())) continue;
    } catch (const Error& error) {
      throw Error("{}: {}", quoted, error.what());
    }
    monitor.warn(fmt::format("line {}: the key {} is ignored", line.number, quoted));
  }
  return row;
}

}  // namespace

std::optional<Row> RowReader::next() {
  while (const auto line = lines_.next()) {
    const std::string bare = without_blanks(line->text);
    if (bare.empty() || bare.starts_with('#') || bare.starts_with("//")) continue;
    try {
      return read_row(*line, monitor_);
    } catch (const Error& error) {
      throw BadLine(line->number, error.what());
    }
  }
  return std::nullopt;
}

std::string as_json(const std::optional<std::string>& name, const DlogResult& result) {
  Json object;
  object["answer"] = result.answer ? Json(result.answer->get_str()) : Json();
  if (!result.answer) {
    object["reason"] = result.reason;
    object["miss_chance"] = result.miss_chance;
  }
  object["steps"] = fmt::format("{:.0f}", result.steps);
  return object.dump().insert(1, name ? "\"name\":" + *name + "," : "") + "\n";
}

std::string as_text(const DlogResult& result) {
  if (result.answer) return result.answer->get_str() + "\n";
  const std::string doubt =
      fmt::format(" (the chance that the search missed one is at most {:.1e})", result.miss_chance);
  return fmt::format("no solution: {}{}\n", result.reason, result.miss_chance > 0 ? doubt : "");
}

}  // namespace limbsmith::app
