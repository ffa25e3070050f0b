#include "cryptonight/options.hpp"

#include "input/bound.hpp"

namespace limbsmith::app {
namespace {

constexpr auto kHashExamples =
    "  limbsmith-cryptonight a.bin b.bin           prints as sha256sum does\n"
    "  printf 'This is a test' | limbsmith-cryptonight\n"
    "  limbsmith-cryptonight --hex < inputs.txt    one input a line, one digest a line\n"
    "  limbsmith-cryptonight --bench --json";

}  // namespace

HashOptions parse_hash_options(const Arguments& arguments) {
  CommandLine command("limbsmith-cryptonight",
                      "Prints the CryptoNight hash (variant 0) of each file, or of stdin.",
                      kHashExamples);
  HashOptions options;
  bool lite = false;
  command.flag("--lite", lite, "CryptoNight-Lite: half the memory and half the iterations");
  command.flag("--hex", options.hex, "Each line is one input, in hexadecimal");
  command.flag("--bench", options.bench, "Measure AES rounds, hashes and the card's bound");
  command.flag("--json", options.json, "Print one JSON object a line");
  command.option("--memory", "SIZE", "The most to take for scratchpads, such as 8G",
                 [&](const std::string& text) { options.settings.memory = parse_size(text); });
  command.list("FILE", "...", "Files to read; - or none is stdin", 0, -1,
               [&](const std::string& name) { options.files.push_back(name); });
  options.common = command.parse(arguments);
  command.forbid_with("--bench", {"--hex", "FILE"});
  if (lite) options.settings.variant = cryptonight::kLite;
  if (options.files.empty()) options.files = {"-"};
  return options;
}

}  // namespace limbsmith::app
