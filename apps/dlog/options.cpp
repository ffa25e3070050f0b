#include "dlog/options.hpp"

#include <algorithm>
#include <limits>

#include "input/bound.hpp"
#include "input/expression.hpp"
#include "input/lists.hpp"
#include "support/error.hpp"

namespace limbsmith::app {
namespace {

using Text = const std::string&;

constexpr const char* kDlogSummary =
    "Finds the least x >= 0 with G^x = H modulo N, or says why there is none.\n"
    "Numbers may be expressions. Hints are optional, and are checked.";

constexpr const char* kDlogExamples =
    "  limbsmith-dlog --modulus '2^61-1' --base 37 --target 123456789\n"
    "  limbsmith-dlog --modulus P --base 2 --target H --interval 0 '2^64' --state run.sqlite\n"
    "  limbsmith-dlog --make-group 1536 55 > group.txt\n"
    "  limbsmith-dlog --group group.txt --base 3 --target H";

constexpr std::size_t kLeastMemory = 64 << 10;

CommandLine::Reader into(mpz_class& value) {
  return [&value](Text text) { value = to_gmp(evaluate(text)); };
}

CommandLine::Reader into(std::vector<mpz_class>& values) {
  return [&values](Text text) {
    for (const std::string& item : split_list(text)) {
      if (item != "[" && item != "]") values.push_back(to_gmp(evaluate(item)));
    }
  };
}

}  // namespace

DlogArguments parse_dlog_options(const Arguments& arguments) {
  DlogArguments options;
  DlogProblem& problem = options.problem;
  std::vector<mpz_class> ends;

  CommandLine command("limbsmith-dlog", kDlogSummary, kDlogExamples);
  command.option("--modulus", "N", "Any positive number", into(problem.modulus));
  command.option("--base", "G", "Any number", into(problem.base));
  command.option("--target", "H", "Any number", into(problem.target));
  command.list("--interval", "LO HI", "Look only from LO to HI, both included; LO may be negative",
               2, 2, [&](Text text) { ends.push_back(to_gmp(evaluate(text))); });
  command.option("--order", "M", "Hint: a multiple of the base's order",
                 [&](Text text) { problem.order = to_gmp(evaluate(text)); });
  command.list("--order-factors", "P,...", "Hint: primes of the order", 1, -1,
               into(problem.order_factors));
  command.list("--modulus-factors", "P,...", "Hint: primes of the modulus", 1, -1,
               into(problem.modulus_factors));
  command.option("--group", "FILE", "Take the modulus and the hints from cudadl's description",
                 [&](Text text) { options.group = text; });
  command.option("--jsonl", "FILE", "Solve one JSON object a line, and answer in JSON; - is stdin",
                 [&](Text text) { options.jsonl = text; });
  command.list("--make-group", "BITS SMOOTH_BITS", "Print a random group for --group", 2, 2,
               [&](Text text) {
                 options.make_group.push_back(static_cast<long>(
                     std::min<std::uint64_t>(parse_bound(text), std::numeric_limits<long>::max())));
               });
  options.run.declare(command, ", with status 3");
  command.option("--memory", "SIZE", "For the distinguished points; the default is 1GiB a rank",
                 [&](Text text) {
                   options.memory = parse_size(text);
                   if (options.memory < kLeastMemory) throw Error("must be at least 64KiB");
                 });
  command.flag("--force", options.force, "Start even if the instance looks hopeless");
  command.flag("--json", options.json, "Print a JSON object");
  command.flag("-q,--quiet", options.quiet, "Print no notes");
  options.common = command.parse(arguments);
  RunFlags::check(command);
  options.common.device.wide_numbers_on_cpu = true;  // one instance has factors of many widths
  if (!ends.empty()) problem.interval = {ends[0], ends[1]};

  const Arguments group{"--modulus", "--order", "--order-factors", "--modulus-factors"};
  const Arguments equation{"--group", "--base", "--target", "--interval"};
  command.forbid_with("--group", group);
  command.forbid_with("--make-group", {"--jsonl", "--state", "--json"});
  for (const char* mode : {"--jsonl", "--make-group"}) {
    command.forbid_with(mode, group);
    command.forbid_with(mode, equation);
    if (command.given(mode)) return options;
  }
  for (const char* name : {options.group ? "--group" : "--modulus", "--base", "--target"}) {
    if (!command.given(name)) throw Error("{} is missing; see --help", name);
  }
  return options;
}

}  // namespace limbsmith::app
