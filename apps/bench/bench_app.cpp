#include "bench/bench_app.hpp"

#include <nlohmann/json.hpp>

#include "bench/benchmark.hpp"
#include "bench/images.hpp"
#include "bench/walks.hpp"
#include "common/command_line.hpp"
#include "input/bound.hpp"
#include "support/quantities.hpp"

namespace limbsmith::app {
namespace {

constexpr std::size_t kMostCollisions = 100'000;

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
    object["strategies"][rate.key] = report.ceiling ? Json(rate.strategy) : Json();
    object["candidates"][rate.key] = Json::object();
    for (const bench::Candidate& candidate : rate.candidates) {
      object["candidates"][rate.key][candidate.strategy] = candidate.per_second;
    }
  }
  return object.dump() + "\n";
}

std::string in_threads(int threads) {
  return fmt::format("{} CPU thread{}", threads, threads == 1 ? "" : "s");
}

std::string as_cpu_table(const bench::Report& report, int threads) {
  constexpr auto kRow = "{:<26}{:>10}\n";
  std::string text = fmt::format("{} words ({} bits) on {}\n\n", report.words,
                                 kWordBits * report.words, in_threads(threads));
  text += fmt::format(kRow, "", "a second");
  for (const bench::Rate& rate : report.rates) {
    text += fmt::format(kRow, rate.description, with_prefix(rate.per_second));
  }
  return text;
}

std::string as_table(const bench::Report& report, int threads) {
  if (!report.ceiling) return as_cpu_table(report, threads);
  const double ceiling = *report.ceiling;
  constexpr auto kRow = "{:<26}{:<12}{:>10}{:>12}{:>12}{:>10}\n";
  std::string text =
      fmt::format("{} words ({} bits) on the {}, whose ceiling is {} wide multiplies a second\n\n",
                  report.words, kWordBits * report.words, report.device, with_prefix(ceiling));
  text += fmt::format(kRow, "", "strategy", "a second", "of ceiling", "GMP", "to GMP");
  for (const bench::Rate& rate : report.rates) {
    text += fmt::format(kRow, rate.description, rate.strategy, with_prefix(rate.per_second),
                        fmt::format("{:.0f}%", 100 * share_of_ceiling(rate, ceiling)),
                        with_prefix(rate.gmp_per_second),
                        fmt::format("{:.0f}x", rate.per_second / rate.gmp_per_second));
    for (const auto& [strategy, per_second] : rate.candidates) {
      if (strategy == rate.strategy) continue;
      text += fmt::format("{:<26}{:<12}{:>10}\n", "", strategy, with_prefix(per_second));
    }
  }
  return text +
         fmt::format("\nGMP ran on {}. Every run was checked against it.\n", in_threads(threads));
}

std::string describe(const bench::CollisionStatistics& steps, bool json) {
  if (json) {
    const nlohmann::ordered_json object{{"order_bits", steps.order_bits},
                                        {"mean", steps.mean},
                                        {"standard_error", steps.standard_error}};
    return object.dump() + "\n";
  }
  return fmt::format(
      "A collision took {:.3f} +- {:.3f} times the root of a {}-bit order in steps.\n", steps.mean,
      steps.standard_error, steps.order_bits);
}

}  // namespace

int run_bench(int built_words, int argc, char** argv) {
  const std::string program =
      built_words > 0 ? fmt::format("limbsmith-bench-{}", built_words) : "limbsmith-bench";
  return run(program, argc, argv, [&](const Arguments& arguments, Console& console) {
    int words = built_words;
    CommandLine command(
        program,
        fmt::format("Measures and checks the kernels for {}.",
                    words > 0 ? fmt::format("{}-bit numbers", kWordBits * words) : "any width"),
        fmt::format("  {0}\n  {0} --device gpu --json",
                    words > 0 ? program : program + " --words 17"));
    if (words == 0) {
      command.option("--words", "N", "The width, in 32-bit words",
                     [&](const std::string& text) { words = parse_words(text); });
    }
    bool all_strategies = false;
    command.flag("--all-strategies", all_strategies, "Compile and time every way to multiply");
    bool json = false;
    command.flag("--json", json, "Print one JSON object");
    bool library = false;
    command.flag("--library", library, "Instead, time batch powers and any fixed moduli this wide");
    std::size_t collisions = 0;
    command.option("--collisions", "K", "Instead, solve K logarithms and count the steps they take",
                   [&](const std::string& text) {
                     collisions = parse_bound(text);
                     if (collisions < 2 || collisions > kMostCollisions) {
                       throw Error("must be from 2 to {}", kMostCollisions);
                     }
                   });
    const CommonOptions options = command.parse(arguments);
    if (words == 0) throw Error("give the width, as in --words 17");
    command.forbid_with("--library", {"--collisions"});
    DeviceSelector devices(options.device, options.threads, console, gpu::Device::open,
                           {bench::all_images()});
    Random random(options.seed);
    if (collisions > 0) {
      console.print(describe(bench::measure_collisions(words, collisions, devices, random), json));
      return 0;
    }
    const auto subject = library ? bench::Subject::kLibrary : bench::Subject::kKernels;
    const auto strategies = all_strategies ? bench::Strategies::kAll : bench::Strategies::kBuilt;
    const bench::Report report = bench::measure(subject, words, strategies, devices, random);
    console.print(json ? as_json(report, options.threads) : as_table(report, options.threads));
    return 0;
  });
}

}  // namespace limbsmith::app
