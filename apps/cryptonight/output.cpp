#include "cryptonight/output.hpp"

#include <nlohmann/json.hpp>

#include "support/quantities.hpp"

namespace limbsmith::app {
namespace {

using Json = nlohmann::ordered_json;

std::string as_hex(const cryptonight::Digest& digest) {
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string escaped(const std::string& name) {
  std::string text;
  for (const char character : name) {
    switch (character) {
      case '\\':
        text += "\\\\";
        break;
      case '\n':
        text += "\\n";
        break;
      case '\r':
        text += "\\r";
        break;
      default:
        text += character;
    }
  }
  return text;
}

std::string row(std::string_view name, double rate, std::optional<double> bound) {
  const std::string start = fmt::format("{:<30}{:>9}/s", name, with_prefix(rate));
  if (!bound) return start + "\n";
  return fmt::format("{}{:>6.0f}% of {}/s\n", start, 100 * rate / *bound, with_prefix(*bound));
}

}  // namespace

std::string as_text(const Input& input, const cryptonight::Digest& digest) {
  if (input.line != 0) return as_hex(digest) + "\n";
  const std::string name = escaped(input.file);
  return fmt::format("{}{}  {}\n", name == input.file ? "" : "\\", as_hex(digest), name);
}

std::string as_json(const Input& input, const cryptonight::Digest& digest) {
  Json object{{"digest", as_hex(digest)}, {"file", input.file}};
  if (input.line != 0) object["line"] = input.line;
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string as_text(const cryptonight::Report& report, const cryptonight::Variant& variant) {
  const std::string title = fmt::format("{} on the {}, in batches of {}\n\n", variant.name,
                                        report.card ? report.device : "CPU", report.batch);
  if (!report.card) {
    return title + row("AES rounds", report.aes_rounds, {}) + row("hashes", report.hashes, {});
  }
  return title + row("AES rounds, replicated tables", report.aes_rounds, report.card->aes_ceiling) +
         row("AES rounds, compact tables", report.card->compact_aes_rounds,
             report.card->aes_ceiling) +
         row("hashes", report.hashes, report.card->ceiling) +
         "\nRounds are bound by shared memory's look-ups, and hashes by the random\n"
         "read-modify-writes measured in this run. The CPU checked samples of both.\n";
}

std::string as_json(const cryptonight::Report& report, const cryptonight::Variant& variant) {
  Json object{{"device", report.device},
              {"function", variant.name},
              {"batch", report.batch},
              {"ceiling", nullptr},
              {"aes_ceiling", nullptr},
              {"rates", {{"aes_round", report.aes_rounds}, {"hash", report.hashes}}}};
  if (report.card) {
    object["ceiling"] = report.card->ceiling;
    object["aes_ceiling"] = report.card->aes_ceiling;
    object["rates"]["aes_round_compact"] = report.card->compact_aes_rounds;
  }
  return object.dump() + "\n";
}

}  // namespace limbsmith::app
