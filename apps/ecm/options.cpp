#include "ecm/options.hpp"

#include <algorithm>
#include <cctype>
#include <climits>
#include <filesystem>

#include "input/bound.hpp"
#include "support/error.hpp"

namespace limbsmith::app {
namespace {

using Text = const std::string&;

constexpr const char* kEcmSummary =
    "Factors integers with the elliptic curve method, and takes GMP-ECM's options.\n"
    "Numbers or expressions come on stdin, one to a line. Long options take one dash or two.";

constexpr const char* kEcmExamples =
    "  limbsmith-ecm --factor '2^256+1'                  split a number into primes\n"
    "  limbsmith-ecm --digits 35 < numbers.txt           look for factors of 35 digits\n"
    "  echo '2^457-1' | limbsmith-ecm -c 500 5e4         500 curves with B1 = 50000\n"
    "  limbsmith-ecm -gpu --state c.state 43e6 < c.txt   a GPU batch that survives a crash\n"
    "  limbsmith-ecm -gpu -save c.save 1e6 0 < c.txt     stage 1 alone\n"
    "  limbsmith-ecm -resume c.save 3e6                  on to a larger B1, then stage 2";

/// GMP-ECM's long options have one dash, and CLI11 wants two.
Arguments with_two_dashes(Arguments arguments, const CommandLine& command) {
  const auto is_letter = [](char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; };
  for (std::string& argument : arguments) {
    if (argument.size() < 2 || argument[0] != '-' || !is_letter(argument[1])) continue;
    const bool has_digits = argument.find_first_not_of("0123456789.e", 2) == std::string::npos;
    const std::string name = has_digits ? argument.substr(0, 2) : "-" + argument;
    if (!command.declares(name)) {
      throw Error("the option {} is not supported; see --help", argument);
    }
    if (!has_digits) argument = name;
  }
  return arguments;
}

struct Range {
  std::optional<std::uint64_t> low;
  std::uint64_t high = 0;
};

/// A bound, or two with a dash between them.
Range parse_range(std::string_view text) {
  const std::size_t dash = text.find('-', 1);
  if (dash == std::string_view::npos || std::tolower(text[dash - 1]) == 'e') {
    return {std::nullopt, parse_bound(text)};
  }
  const Range range{parse_bound(text.substr(0, dash)), parse_bound(text.substr(dash + 1))};
  if (range.low > range.high) throw Error("the range '{}' ends before it begins", text);
  return range;
}

Range parse_stage_range(std::string_view name, std::string_view text) {
  try {
    return parse_range(text);
  } catch (const Error& error) {
    throw Error("{}: {}. The numbers to factor come on stdin; see --factor and -inp", name,
                error.what());
  }
}

int parse_param(std::string_view text) {
  if (text.size() != 1 || text[0] < '0' || text[0] > '3') {
    throw Error("only params 0 to 3 are supported, not param {}", text);
  }
  return text[0] - '0';
}

std::uint64_t parse_sigma(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (!hexadecimal && text.size() > 1 && text[0] == '0') {
    throw Error("GMP-ECM reads {} as octal; write it without leading zeros", text);
  }
  const Integer sigma = hexadecimal ? from_digits(text.substr(2), 16) : from_digits(text);
  if (NTL::NumBits(sigma) > 64) throw Error("sigma must be below 2^64, not {}", text);
  return NTL::conv<std::uint64_t>(sigma);
}

std::optional<std::uint64_t> parse_megabytes(std::string_view text) {
  const std::uint64_t megabytes = std::min(parse_bound(text), std::uint64_t{1} << 40);
  return megabytes == 0 ? std::nullopt : std::optional(megabytes << 20);
}

/// Under any name or link. Neither file need exist yet.
bool same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  if (std::filesystem::exists(a, ignored)) {
    // A terminal or a pipe may be both input and output.
    return std::filesystem::is_regular_file(a, ignored) &&
           std::filesystem::equivalent(a, b, ignored);
  }
  const auto resolved = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  return !resolved(a).empty() && resolved(a) == resolved(b);
}

class EcmCommandLine {
 public:
  EcmOptions parse(const Arguments& arguments) {
    declare_goals();
    declare_curves();
    declare_files();
    declare_hardware();
    declare_output();
    options_.common = command_.parse(with_two_dashes(arguments, command_));
    settle_bounds();
    refuse_contradictions();
    settle_device();
    settle_param();
    plan_.refine = plan_.digits.has_value();
    return options_;
  }

 private:
  void declare_goals() {
    command_.option("B1", "", "The bound of stage 1, such as 11000 or 3e6",
                    [&](Text text) { b1_ = text; });
    command_.option("B2", "", "The bound of stage 2, or MIN-MAX; 0 turns it off",
                    [&](Text text) { b2_ = text; });
    command_.option(
        "--digits", "D", "Choose B1, B2 and the curves for a factor of D digits",
        [&](Text text) { plan_.digits = std::min<std::uint64_t>(parse_bound(text), INT_MAX); });
    command_.option("--factor", "EXPRESSION", "Split this number into primes",
                    [&](Text text) { options_.factor = text; });
  }

  void declare_curves() {
    command_.option("-c", "K", "Run K curves; the default is 1, or one batch with -gpu",
                    [&](Text text) { plan_.curves = parse_bound(text); });
    command_.option("--sigma", "P:S",
                    "Run the curves S, S + 1, ... of param P; S is random if absent",
                    [&](Text text) {
                      const std::size_t colon = text.find(':');
                      if (colon != std::string::npos) name_param(text.substr(0, colon));
                      plan_.first_sigma = parse_sigma(text.substr(colon + 1));
                    });
    command_.option("--param", "P",
                    "The family of curves, from 0 to 3; 3 is the default and fastest",
                    [&](Text text) { name_param(text); });
    command_.flag("--one", plan_.stop_at_find, "Stop after the first batch that finds a factor");
  }

  void declare_files() {
    command_.option("--inp", "FILE", "Read the numbers from FILE",
                    [&](Text text) { options_.input = text; });
    command_.option("--resume", "FILE", "Go on with the curves in a save FILE, or - for stdin",
                    [&](Text text) {
                      options_.input = text;
                      options_.resume = true;
                    });
    command_.option("--save", "FILE", "Write the residues of stage 1 to a new FILE",
                    [&](Text text) { options_.save = text; });
    command_.option("--savea", "FILE", "Append them to FILE", [&](Text text) {
      options_.save = text;
      options_.save_mode = OutputFile::Mode::kAppend;
    });
    options_.run.declare(command_, ", and print what has been found");
  }

  void declare_hardware() {
    command_.flag("--gpu,--cgbn", gpu_, "The same as --device gpu");
    command_.option("--gpudevice", "K", "The same as --device gpu:K",
                    [&](Text text) { card_ = DeviceChoice::parse("gpu:" + text); });
    command_.option("--gpucurves", "C", "Curves to a batch; the default fills the card",
                    [&](Text text) { plan_.batch = parse_bound(text); });
    command_.option("--maxmem", "MB",
                    "For stage 2's tables; the default is half of what is available",
                    [&](Text text) { plan_.limits.most_bytes = parse_megabytes(text); });
    command_.option("-k", "K", "Do stage 2 in K blocks or more",
                    [&](Text text) { plan_.limits.fewest_blocks = parse_bound(text); });
  }

  void declare_output() {
    command_.flag("-q", options_.quiet, "Print only the factors and the cofactor, on one line");
    command_.flag("-v", options_.verbose, "Also print the curves that each size of factor needs");
    command_.flag("--timestamp", options_.timestamps, "Also print when each number starts");
    command_.flag("--json", options_.json, "Print one JSON object for each number");
  }

  void name_param(std::string_view text) {
    const int param = parse_param(text);
    if (param_.value_or(param) != param) throw Error("-sigma and -param name different params");
    param_ = param;
  }

  /// Any word that belongs to no option lands here, so the errors allow for other meanings.
  void settle_bounds() {
    if (!b1_) {
      if (options_.factor || plan_.digits) return;
      throw Error("{}; see --help",
                  options_.resume ? "-resume needs B1" : "give B1, --digits or --factor");
    }
    if (options_.factor) {
      throw Error("--factor takes one expression and no B1; quote an expression that has blanks");
    }
    const Range b1 = parse_stage_range("B1", *b1_);
    if (b1.low > 1U) options_.b1_done = b1.low;
    plan_.bounds.b1 = b1.high;
    if (!b2_) return;
    const Range b2 = parse_stage_range("B2", *b2_);
    plan_.bounds.b2_min = b2.low.value_or(0);
    plan_.bounds.b2 = b2.high;
  }

  void refuse_contradictions() const {
    command_.forbid_with(
        "--factor", {"--digits", "-c", "--sigma", "--param", "--one", "--inp", "--resume", "--save",
                     "--savea", "--gpucurves", "--maxmem", "-k", "-v", "--timestamp"});
    command_.forbid_with("--digits", {"B1", "--resume"});
    command_.forbid_with("--resume", {"-c", "--sigma", "--param", "--inp"});
    command_.forbid_with("--save", {"--savea"});
    RunFlags::check(command_);
    command_.forbid_with("--json", {"-q", "-v", "--timestamp"});
    command_.forbid_with("-q", {"-v", "--timestamp"});
    if (options_.b1_done && !options_.resume) throw Error("a range for B1 needs -resume");
    if (!options_.save) return;
    if (same_file(*options_.save, options_.input == "-" ? "/dev/stdin" : options_.input)) {
      throw Error("the save file cannot be the input");
    }
    if (const auto& state = options_.run.state_file();
        !state.empty() && same_file(*options_.save, state)) {
      throw Error("the save file cannot be the state file");
    }
  }

  void settle_device() {
    if (!gpu_ && !card_) return;
    DeviceChoice& device = options_.common.device;
    if (device.kind == DeviceChoice::Kind::kCpu) throw Error("-gpu contradicts --device cpu");
    device = card_.value_or(DeviceChoice{DeviceChoice::Kind::kGpu, device.index});
    options_.common.card_given |= card_.has_value();
  }

  /// As in GMP-ECM, a bare sigma is one of param 0, except on a GPU.
  void settle_param() {
    const bool on_gpu = options_.common.device.kind == DeviceChoice::Kind::kGpu;
    plan_.param = param_.value_or(plan_.first_sigma && !on_gpu ? 0 : ecm::kFastParam);
  }

  CommandLine command_{"limbsmith-ecm", kEcmSummary, kEcmExamples};
  EcmOptions options_;
  ecm::Plan& plan_ = options_.plan;
  std::optional<std::string> b1_;
  std::optional<std::string> b2_;
  bool gpu_ = false;
  std::optional<DeviceChoice> card_;
  std::optional<int> param_;
};

}  // namespace

std::string EcmOptions::describe_run() const {
  std::string text = fmt::format("param {}", plan.param);
  const auto mention = [&](std::string_view name, const auto& value) {
    if (value) text += fmt::format(", {} {}", name, *value);
  };
  if (!plan.digits) text += fmt::format(", B1 {}", plan.bounds.b1);
  mention("done", b1_done);
  if (plan.bounds.b2_min > 0) text += fmt::format(", B2 from {}", plan.bounds.b2_min);
  mention("B2", plan.bounds.b2);
  mention("digits", plan.digits);
  mention("sigma", plan.first_sigma);
  mention("curves", plan.curves);
  if (plan.stop_at_find) text += ", one";
  if (save) text += ", saved in " + std::filesystem::path(*save).filename().string();
  return text;
}

EcmOptions parse_ecm_options(const Arguments& arguments) {
  return EcmCommandLine().parse(arguments);
}

}  // namespace limbsmith::app
