#include "bench/bench_app.hpp"

#include <nlohmann/json.hpp>

#include "bench/benchmark.hpp"
#include "common/command_line.hpp"
#include "support/quantities.hpp"

namespace limbsmith::app {
namespace {

double share_of_ceiling(const bench::Rate& rate, double ceiling) {
  return rate.per_second * rate.wide_multiplies / ceiling;
}

std::string as_json(const bench::Report& report, int threads) {
  using Json = nlohmann::ordered_json;
  Json object{{"device", report.device},
              {"words", report.words},
              {"ceiling", report.ceiling ? Json(*report.ceiling) : Json()},
              {"threads", threads}};
  for (const bench::Rate& rate : report.rates) {
    object["rates"][rate.key] = rate.per_second;
    object["gmp_rates"][rate.key] = rate.gmp_per_second;
    object["shares"][rate.key] =
        report.ceiling ? Json(share_of_ceiling(rate, *report.ceiling)) : Json();
  }
  return object.dump() + "\n";
}

std::string as_table(const bench::Report& report, int threads) {
  constexpr auto kRow = "{:<26}{:>12}{:>12}{:>12}{:>10}\n";
  std::string text = fmt::format("{} words ({} bits) on {}", report.words, kWordBits * report.words,
                                 report.ceiling ? "the " + report.device : "the CPU");
  if (report.ceiling) {
    text +=
        fmt::format(", whose ceiling is {} wide multiplies a second", with_prefix(*report.ceiling));
  }
  text += "\n\n" + fmt::format(kRow, "", "a second", "of ceiling", "GMP", "to GMP");
  for (const bench::Rate& rate : report.rates) {
    const std::string share =
        report.ceiling ? fmt::format("{:.0f}%", 100 * share_of_ceiling(rate, *report.ceiling))
                       : "-";
    text += fmt::format(kRow, rate.description, with_prefix(rate.per_second), share,
                        with_prefix(rate.gmp_per_second),
                        fmt::format("{:.0f}x", rate.per_second / rate.gmp_per_second));
  }
  return text + fmt::format("\nGMP ran on {} CPU thread{}. Every run was checked against it.\n",
                            threads, threads == 1 ? "" : "s");
}

}  // namespace

int run_bench(int words, int argc, char** argv) {
  const std::string program = fmt::format("limbsmith-bench-{}", words);
  return run(program, argc, argv, [&](const Arguments& arguments, Console& console) {
    CommandLine command(
        program,
        fmt::format("Measures and checks the kernels for {}-bit numbers.", kWordBits * words),
        fmt::format("  {0}\n  {0} --device gpu --json", program));
    bool json = false;
    command.flag("--json", json, "Print one JSON object");
    const CommonOptions options = command.parse(arguments);
    Processors processors(options.device, options.threads, console);
    Random random(options.seed);
    const bench::Report report = bench::measure(words, processors, random);
    console.print(json ? as_json(report, options.threads) : as_table(report, options.threads));
    return 0;
  });
}

}  // namespace limbsmith::app
