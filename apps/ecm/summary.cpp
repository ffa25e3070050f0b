#include "ecm/summary.hpp"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <vector>

namespace limbsmith::app {
namespace {

std::vector<std::string> decimals(std::span<const Integer> values, std::string_view mark = "") {
  std::vector<std::string> texts;
  for (const Integer& value : values) texts.push_back(to_digits(value).append(mark));
  return texts;
}

void append_powers(std::vector<std::string>& terms, const std::vector<Integer>& sorted,
                   std::string_view mark) {
  for (auto run = sorted.begin(); run != sorted.end();) {
    const auto end = std::upper_bound(run, sorted.end(), *run);
    terms.push_back(
        fmt::format("{}{}{}", *run, end - run > 1 ? fmt::format("^{}", end - run) : "", mark));
    run = end;
  }
}

std::string joined(const std::vector<std::string>& terms, std::string_view separator) {
  return terms.empty() ? "1" : fmt::to_string(fmt::join(terms, separator));
}

}  // namespace

std::string as_json(const InputNumber& number, const ecm::Factorisation& factors,
                    const std::optional<WorkDone>& work) {
  using Json = nlohmann::ordered_json;
  Json finds = Json::array();
  for (const ecm::Find& find : factors.finds) {
    finds.push_back({{"factor", to_digits(find.factor)},
                     {"stage", find.stage},
                     {"sigma", to_digits(find.name.sigma)},
                     {"param", find.name.param == ecm::kNoParam ? Json() : Json(find.name.param)}});
  }
  Json object{{"n", to_digits(number.value)},
              {"input", number.expression},
              {"complete", factors.complete()},
              {"factors", decimals(factors.primes)},
              {"cofactor", to_digits(factors.cofactor())},
              {"composites", decimals(factors.composites)},
              {"untested", decimals(factors.untested)},
              {"finds", finds}};
  if (work) {
    object["line"] = number.line;
    object["b1"] = std::to_string(work->b1);
    object["b2"] = std::to_string(work->b2);
    object["curves"] = work->curves;
    if (work->miss_chance) object["miss_chance"] = *work->miss_chance;
  }
  return object.dump() + "\n";
}

std::string as_equation(const InputNumber& number, const ecm::Factorisation& factors) {
  std::vector<std::string> terms;
  append_powers(terms, factors.primes, "");
  append_powers(terms, factors.composites, " (composite)");
  append_powers(terms, factors.untested, " (untested)");
  return fmt::format("{} = {}\n", number.expression, joined(terms, " * "));
}

std::string as_list(const ecm::Factorisation& factors, bool marked) {
  std::vector<std::string> terms = decimals(factors.primes);
  std::ranges::move(decimals(factors.composites, marked ? "(composite)" : ""),
                    std::back_inserter(terms));
  std::ranges::move(decimals(factors.untested, marked ? "(untested)" : ""),
                    std::back_inserter(terms));
  return joined(terms, " ") + "\n";
}

std::string as_verdict(const InputNumber& number, const ecm::Factorisation& factors) {
  return fmt::format("{} factorisation: {}", factors.complete() ? "Complete" : "Incomplete",
                     as_equation(number, factors));
}

}  // namespace limbsmith::app
