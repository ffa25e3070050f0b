// Measures how a job's ranks scale, and what they cost rank 0. docs/cluster.md has its figures.

#include <sys/resource.h>

#include <cmath>

#include "api/context.hpp"
#include "cluster/packing.hpp"
#include "common/ranks.hpp"
#include "dlog/random_groups.hpp"
#include "dlog/ranks/request.hpp"
#include "dlog/walks/scheduler.hpp"
#include "ecm/ranks/request.hpp"
#include "ecm/runner.hpp"
#include "input/bound.hpp"
#include "support/finally.hpp"

namespace limbsmith::app {
namespace {

constexpr char kClockService = 't';

struct ScalingOptions {
  CommonOptions common;
  std::uint64_t curves = 500;
  long order_bits = 52;
  std::uint64_t searches = 8;
};

ScalingOptions parse_scaling_options(const Arguments& arguments) {
  ScalingOptions options;
  CommandLine command("limbsmith-scaling", "Compares all ranks of a job with rank 0 alone.",
                      "  mpirun -n 2 limbsmith-scaling --device cpu --threads 1");
  command.option("--curves", "K", "The curves to time",
                 [&](const std::string& text) { options.curves = parse_bound(text); });
  command.option("--searches", "K", "The logarithms to time",
                 [&](const std::string& text) { options.searches = parse_bound(text); });
  command.option("--order-bits", "B", "The size of their subgroup", [&](const std::string& text) {
    if (parse_bound(text) < 28 || parse_bound(text) > 100) throw Error("must be from 28 to 100");
    options.order_bits = static_cast<long>(parse_bound(text));
  });
  options.common = command.parse(arguments);
  if (options.searches < 2) throw Error("--searches must be at least 2");
  return options;
}

/// Replies with the CPU time of this process and its children.
void tell_time(std::string_view /*task*/, cluster::Channel& channel, DeviceSelector& /*devices*/) {
  double seconds = 0;
  for (const auto whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    if (getrusage(whose, &usage) != 0) throw Error("cannot read the CPU time");
    for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
      seconds += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    }
  }
  channel.reply(cluster::pack(seconds));
}

class ScalingApp {
 public:
  ScalingApp(const Arguments& arguments, Console& console, Ranks& ranks)
      : options_(parse_scaling_options(arguments)),
        console_(console),
        coordinator_(ranks.coordinator()),
        context_(ranks.start(options_.common, console)),
        random_(options_.common.seed) {
    if (coordinator_ == nullptr) throw Error("it needs several ranks; see --help");
  }

  int run() {
    compare_curves();
    compare_searches();
    load_with_points();
    load_with_checkpoints();
    load_with_batches(4096);
    load_with_batches(33792);
    return 0;
  }

 private:
  /// Some curves or steps, and what they took.
  struct Tally {
    double work = 0;
    double seconds = 0;
    double cpu_seconds = 0;        // of all ranks
    double collector_seconds = 0;  // of rank 0's driver and message pump
    double bytes = 0;              // of replies
  };

  Tally clocks() {
    Tally now;
    for (int rank = 0; rank < coordinator_->size(); ++rank)
      coordinator_->start_task(rank, kClockService, {});
    for (int missing = coordinator_->size(); missing > 0;) {
      const auto reply = coordinator_->receive(console_);
      if (reply) now.cpu_seconds += cluster::unpack<double>(reply->body);
      if (reply) --missing;
    }
    const auto [bytes, seconds] = coordinator_->load();
    now.collector_seconds = seconds;
    now.bytes = static_cast<double>(bytes);
    return now;
  }

  /// `work` returns its amount.
  double add(Tally& tally, const std::function<double()>& work) {
    const Tally before = clocks();
    const Stopwatch stopwatch;
    const double amount = work();
    tally.seconds += stopwatch.seconds();
    const Tally after = clocks();
    tally.work += amount;
    tally.cpu_seconds += after.cpu_seconds - before.cpu_seconds;
    tally.collector_seconds += after.collector_seconds - before.collector_seconds;
    tally.bytes += after.bytes - before.bytes;
    return amount;
  }

  void print_rates(std::string_view unit, const Tally& alone, const Tally& together) {
    const double one = alone.work / alone.seconds;
    const double all = together.work / together.seconds;
    console_.print(fmt::format(
        "{} a second: {:.4g} on one rank, {:.4g} on {}: {:.2f} times, with {:.3f} times the CPU "
        "time for each\n",
        unit, one, all, coordinator_->size(), all / one,
        together.cpu_seconds / together.work / (alone.cpu_seconds / alone.work)));
  }

  double run_curves(const ecm::Plan& plan, cluster::Coordinator* coordinator) {
    ecm::JobListener nobody;
    ecm::Job job{.n = prime_, .listener = &nobody};
    ecm::Runner(plan, devices_, random_, coordinator).run({&job, 1}, {}, [] {});
    return static_cast<double>(job.done.count());
  }

  double search(const dlog::SearchProblem& problem, const dlog::SearchSettings& settings) {
    return dlog::answer({&problem, 1}, settings, devices_, random_)[0].steps;
  }

  void compare_curves() {
    const ecm::Plan plan{.bounds = {.b1 = 11000}, .curves = options_.curves};
    Tally alone;
    Tally together;
    add(alone, [&] { return run_curves(plan, nullptr); });
    add(together, [&] { return run_curves(plan, coordinator_); });
    print_rates("curves", alone, together);
  }

  void compare_searches() {
    const auto group = dlog::random_prime_subgroup(256, options_.order_bits, random_);
    const double root = std::sqrt(NTL::conv<double>(group.order));
    const auto count = static_cast<double>(options_.searches);
    std::array<Tally, 2> tallies;
    std::array<double, 2> squares{};
    for (std::uint64_t i = 0; i < 2 * options_.searches; ++i) {
      const dlog::SearchSettings settings{.coordinator = i % 2 == 0 ? nullptr : coordinator_};
      const double steps =
          add(tallies[i % 2], [&] { return search(group.random_problem(random_), settings); });
      squares[i % 2] += std::pow(steps / root, 2);
    }
    print_rates("steps", tallies[0], tallies[1]);
    const auto mean_of = [&](std::size_t side) {
      const double mean = tallies[side].work / root / count;
      const double error = std::sqrt((squares[side] / count - mean * mean) / (count - 1));
      return fmt::format("{:.2f} +- {:.2f}", mean, error);
    };
    console_.print(fmt::format("steps over the root of the order: {} on one rank, {} on {}\n",
                               mean_of(0), mean_of(1), coordinator_->size()));
  }

  /// Points are common enough for CPUs to fill a table like that of a card.
  void load_with_points() {
    constexpr double kRarity = 32;
    constexpr double kLeastPoints = 5e6;
    const auto group = dlog::random_prime_subgroup(256, 52, random_);
    Tally tally;
    while (tally.work < kLeastPoints) {
      add(tally, [&] {
        return search(group.random_problem(random_),
                      {.coordinator = coordinator_, .rarity = kRarity}) /
               kRarity;
      });
    }
    print_load("a point", tally);
  }

  /// The state file is in the current folder, so that a job's own disk can be timed.
  void load_with_checkpoints() {
    constexpr int kSaves = 4;
    const std::filesystem::path path = fmt::format("scaling-{:x}.state", random_());
    const dlog::SearchRecord record{{}, 0, 0, std::vector<dlog::Path>(1 << 20)};
    const auto problem = dlog::random_prime_subgroup(256, 52, random_).random_problem(random_);
    const Stopwatch stopwatch;
    finally(
        [&] {
          dlog::State state({path}, "a benchmark");
          for (int i = 0; i < kSaves; ++i) {
            state.save_search(problem, record, {}, 0);
            state.store().save();
          }
        },
        [&] { std::filesystem::remove(path); });
    const auto bytes = static_cast<double>(kSaves * std::span(record.walks).size_bytes());
    console_.print(
        fmt::format("checkpoints: {:.0f} MB a second\n", 1e-6 * bytes / stopwatch.seconds()));
  }

  void load_with_batches(std::uint64_t curves) {
    constexpr std::uint64_t kCurves = 1 << 18;
    const ecm::Plan plan{.bounds = {.b1 = 10, .b2 = 40},
                         .curves = kCurves / curves * curves,
                         .batch = curves,
                         .own_stage2 = true};
    Tally tally;
    add(tally, [&] { return run_curves(plan, coordinator_); });
    print_load(fmt::format("a curve in batches of {}", curves), tally);
  }

  void print_load(std::string_view unit, const Tally& tally) {
    console_.print(fmt::format("{}: {:.1f} bytes, and {:.2f} microseconds of rank 0\n", unit,
                               tally.bytes / tally.work,
                               1e6 * tally.collector_seconds / tally.work));
  }

  ScalingOptions options_;
  Console& console_;
  cluster::Coordinator* coordinator_;
  Context context_;
  DeviceSelector& devices_ = context_.internal().devices;
  Random random_;
  Integer prime_ = random_prime(510, random_);  // so no find ends a run
};

}  // namespace
}  // namespace limbsmith::app

int main(int argc, char** argv) {
  using namespace limbsmith;
  return app::Ranks::run<app::ScalingApp, app::parse_scaling_options>(
      "limbsmith-scaling",
      {{dlog::kService, dlog::make_service()},
       {ecm::kService, ecm::make_service()},
       {app::kClockService, app::tell_time}},
      argc, argv);
}
