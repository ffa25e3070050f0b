#include "ecm/options.hpp"

#include <cctype>

#include "input/bound.hpp"
#include "support/error.hpp"

namespace limbsmith::app {
namespace {

constexpr const char* kSummary =
    "Factors integers with the elliptic curve method: stage 1 on GMP-ECM's param 3 curves.\n"
    "Numbers or expressions come on stdin, one to a line. Long options take one dash or two.";

constexpr const char* kExamples =
    "  limbsmith-ecm --factor '2^256+1'                  split a number into primes\n"
    "  echo '2^457-1' | limbsmith-ecm -c 500 5e4         500 curves with B1 = 50000\n"
    "  limbsmith-ecm -gpu -save c.save 1e6 < c.txt       a GPU batch; then: ecm -resume c.save 1e6";

/// GMP-ECM's long options have one dash, and CLI11 wants two.
Arguments with_two_dashes(Arguments arguments, const CommandLine& command) {
  const auto is_letter = [](char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; };
  for (std::string& argument : arguments) {
    if (argument.size() < 2 || argument[0] != '-' || !is_letter(argument[1])) continue;
    const bool is_long = argument.size() > 2 && is_letter(argument[2]);
    const std::string name = is_long ? "-" + argument : argument.substr(0, 2);
    if (!command.declares(name))
      throw Error("the option {} is not supported; see --help", argument);
    if (is_long) argument = name;
  }
  return arguments;
}

void require_param_3(std::string_view param) {
  if (param != "3") throw Error("only param 3 curves are supported, not param {}", param);
}

std::uint32_t parse_sigma(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (!hexadecimal && text.size() > 1 && text[0] == '0') {
    throw Error("GMP-ECM reads {} as octal; write it without leading zeros", text);
  }
  const Integer sigma = hexadecimal ? from_digits(text.substr(2), 16) : from_digits(text);
  if (sigma < 1 || sigma > to_integer(ecm::kLargestSigma)) {
    throw Error("sigma must be from 1 to {}, not {}", ecm::kLargestSigma, text);
  }
  return NTL::conv<std::uint32_t>(sigma);
}

}  // namespace

EcmOptions parse_ecm_options(const Arguments& arguments) {
  using Text = const std::string&;
  EcmOptions options;
  bool gpu = false;
  bool bare_sigma = false;
  DeviceChoice card{DeviceChoice::Kind::kGpu};

  CommandLine command("limbsmith-ecm", kSummary, kExamples);
  command.option("B1", "", "The bound of stage 1, such as 11000 or 3e6",
                 [&](Text text) { options.plan.b1 = parse_bound(text); });
  command.option("B2", "", "At most B1, if given: there is no stage 2",
                 [&](Text text) { options.b2 = parse_bound(text); });
  command.option("--factor", "EXPRESSION", "Raise B1 until this number is split into primes",
                 [&](Text text) { options.factor = text; });
  command.option("-c", "K", "Run K curves; the default is 1, or one batch with -gpu",
                 [&](Text text) { options.plan.curves = parse_bound(text); });
  command.option(
      "--sigma", "3:S", "Run the curves S, S + 1, ...; the default is a random S", [&](Text text) {
        const std::size_t colon = text.find(':');
        bare_sigma = colon == std::string::npos;
        if (!bare_sigma) require_param_3(text.substr(0, colon));
        options.plan.first_sigma = parse_sigma(bare_sigma ? text : text.substr(colon + 1));
      });
  command.option("--param", "3", "The family of curves", require_param_3);
  command.flag("--gpu", gpu, "The same as --device gpu");
  command.option("--gpudevice", "K", "The same as --device gpu:K",
                 [&](Text text) { card = DeviceChoice::parse("gpu:" + text); });
  command.option("--gpucurves", "C", "Curves to a batch; the default fills the card",
                 [&](Text text) { options.plan.gpu_batch = parse_bound(text); });
  command.option("--inp", "FILE", "Read the numbers from FILE",
                 [&](Text text) { options.input = text; });
  command.option("--save", "FILE", "Write the residues to a new FILE, for `ecm -resume`",
                 [&](Text text) { options.save = text; });
  command.flag("--one", options.plan.stop_at_find, "Stop at the first batch that finds a factor");
  command.flag("-q", options.quiet, "Print only the factors and the cofactor, on one line");
  command.flag("--json", options.json, "Print one JSON object for each number");
  options.common = command.parse(with_two_dashes(arguments, command));

  command.forbid_with("--factor",
                      {"B1", "-c", "--sigma", "--gpucurves", "--inp", "--save", "--one"});
  command.forbid_with("--json", {"-q"});
  if (gpu || command.given("--gpudevice")) {
    DeviceChoice& device = options.common.device;
    if (device.kind == DeviceChoice::Kind::kCpu) throw Error("-gpu contradicts --device cpu");
    if (device.kind == DeviceChoice::Kind::kAuto || command.given("--gpudevice")) device = card;
  }
  if (!options.factor && !command.given("B1")) throw Error("give B1, or --factor; see --help");
  if (bare_sigma && !gpu && !command.given("--param")) {
    throw Error("a bare sigma means param 0, which is not supported; write -sigma 3:{}",
                *options.plan.first_sigma);
  }
  if (options.b2 > options.plan.b1) {
    throw Error("there is no stage 2: leave B2 out, -save the residues, and `ecm -resume` them");
  }
  return options;
}

}  // namespace limbsmith::app
