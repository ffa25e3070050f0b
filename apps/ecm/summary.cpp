#include "ecm/summary.hpp"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <vector>

namespace limbsmith::app {
namespace {

std::vector<std::string> decimals(std::span<const mpz_class> values, std::string_view mark = "") {
  std::vector<std::string> texts;
  for (const mpz_class& value : values) texts.push_back(value.get_str().append(mark));
  return texts;
}

void append_powers(std::vector<std::string>& terms, const std::vector<mpz_class>& sorted,
                   std::string_view mark) {
  for (auto run = sorted.begin(); run != sorted.end();) {
    const auto end = std::upper_bound(run, sorted.end(), *run);
    terms.push_back(fmt::format("{}{}{}", run->get_str(),
                                end - run > 1 ? fmt::format("^{}", end - run) : "", mark));
    run = end;
  }
}

std::string joined(const std::vector<std::string>& terms, std::string_view separator) {
  return terms.empty() ? "1" : fmt::to_string(fmt::join(terms, separator));
}

}  // namespace

std::string as_json(const InputNumber& number, const Factorisation& factors,
                    const std::optional<WorkDone>& work) {
  using Json = nlohmann::ordered_json;
  Json finds = Json::array();
  for (const CurveFind& find : factors.finds) {
    finds.push_back({{"factor", find.factor.get_str()},
                     {"stage", find.stage},
                     {"sigma", find.sigma.get_str()},
                     {"param", find.param ? Json(*find.param) : Json()}});
  }
  Json object{{"n", to_digits(number.value)},
              {"input", number.expression},
              {"complete", factors.complete()},
              {"factors", decimals(factors.primes)},
              {"cofactor", factors.cofactor().get_str()},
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

std::string as_equation(const InputNumber& number, const Factorisation& factors) {
  std::vector<std::string> terms;
  append_powers(terms, factors.primes, "");
  append_powers(terms, factors.composites, " (composite)");
  append_powers(terms, factors.untested, " (untested)");
  return fmt::format("{} = {}\n", number.expression, joined(terms, " * "));
}

std::string as_list(const Factorisation& factors, bool marked) {
  std::vector<std::string> terms = decimals(factors.primes);
  std::ranges::move(decimals(factors.composites, marked ? "(composite)" : ""),
                    std::back_inserter(terms));
  std::ranges::move(decimals(factors.untested, marked ? "(untested)" : ""),
                    std::back_inserter(terms));
  return joined(terms, " ") + "\n";
}

std::string as_verdict(const InputNumber& number, const Factorisation& factors) {
  return fmt::format("{} factorisation: {}", factors.complete() ? "Complete" : "Incomplete",
                     as_equation(number, factors));
}

}  // namespace limbsmith::app
