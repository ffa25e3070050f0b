#include "common/command_line.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <new>
#include <system_error>

#include "common/signals.hpp"
#include "input/bound.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace limbsmith::app {
namespace {

constexpr std::uint64_t kMostThreads = 4096;

int parse_threads(const std::string& text) {
  const std::uint64_t threads = parse_bound(text);
  if (threads < 1 || threads > kMostThreads) throw Error("must be from 1 to {}", kMostThreads);
  return static_cast<int>(threads);
}

/// No real argument holds this.
constexpr char kLiteralMark = '\0';

/// CLI11 would read "[a,b]" as a list, and gives "++", "%%" and "{}" meanings too. The mark goes at
/// the end, which is also that of the value in "--name=[a,b]".
void mark_literal(std::string& argument) {
  for (const char* end : {"]", "++", "%%", "{}"}) {
    if (argument.ends_with(end)) argument += kLiteralMark;
  }
}

std::string unmarked(const std::string& argument) {
  return argument.substr(0, argument.find(kLiteralMark));
}

/// Puts the option's name before the cause of a failure.
CLI::callback_t reading(const std::string& names, const CommandLine::Reader& read) {
  return [name = names.substr(0, names.find(',')), read](const CLI::results_t& texts) {
    try {
      for (const std::string& text : texts) read(unmarked(text));
    } catch (const Error& error) {
      throw Error("{}: {}", name, error.what());
    }
    return true;
  };
}

/// The next file to be opened would take the place of a closed stream, and get its messages.
/// The stand-in is open in the wrong direction, so that using the stream still fails.
void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) == -1)
      open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

CommandLine::CommandLine(const std::string& program, const std::string& summary,
                         const std::string& examples)
    : app_(std::make_unique<CLI::App>(summary, program)),
      common_{.device = {}, .threads = available_cores(), .seed = random_seed()} {
  app_->footer("Examples:\n" + examples);
  app_->set_version_flag("--version", fmt::format("{} ({})", program, product_name()));
  option("--device", "WHERE", "auto (the default), cpu, gpu or gpu:K",
         [this](const std::string& text) {
           common_.device = DeviceChoice::parse(text);
           common_.card_given = text.starts_with("gpu:");
         });
  option("--threads", "K", "CPU threads; the default is one for each core",
         [this](const std::string& text) { common_.threads = parse_threads(text); });
  option("--seed", "S", "Make the random choices repeatable",
         [this](const std::string& text) { common_.seed = parse_bound(text); });
}

CommandLine::~CommandLine() = default;

void CommandLine::flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help);
}

void CommandLine::option(const std::string& names, const std::string& placeholder,
                         const std::string& help, const Reader& read) {
  app_->add_option(names, reading(names, read), help)->type_name(placeholder);
}

void CommandLine::list(const std::string& names, const std::string& placeholder,
                       const std::string& help, int least, int most, const Reader& read_each) {
  app_->add_option(names, reading(names, read_each), help)
      ->option_text(placeholder)
      ->expected(least, most)
      ->allow_extra_args(most < 0);
}

CommonOptions CommandLine::parse(Arguments arguments) {
  std::ranges::for_each(arguments, mark_literal);
  std::ranges::reverse(arguments);
  try {
    app_->parse(arguments);
  } catch (const CLI::Success& request) {
    app_->exit(request);
    throw Finished{};
  } catch (const CLI::ExtrasError&) {
    Arguments extras = app_->remaining();  // CLI11's own message has them backwards
    std::ranges::transform(extras, extras.begin(), unmarked);
    throw Error("not expected: {}; see --help", fmt::join(extras, " "));
  } catch (const CLI::ParseError& error) {
    throw Error("{}; see --help", error.what());
  }
  common_.seed_given = given("--seed");
  common_.threads_given = given("--threads");
  return common_;
}

bool CommandLine::declares(const std::string& name) const {
  return app_->get_option_no_throw(name) != nullptr;
}

bool CommandLine::given(const std::string& name) const { return app_->count(name) > 0; }

void CommandLine::forbid_with(const std::string& name,
                              const std::vector<std::string>& others) const {
  for (const std::string& other : others) {
    if (given(name) && given(other)) throw Error("{} cannot be used with {}", other, name);
  }
}

int parse_words(std::string_view text) {
  const std::uint64_t words = parse_bound(text);
  if (words < 1 || words > static_cast<std::uint64_t>(gpu::widest_field())) {
    throw Error("must be from 1 to {}", gpu::widest_field());
  }
  return static_cast<int>(words);
}

std::string product_name() { return "Limbsmith " LIMBSMITH_VERSION; }

int run(const std::string& program, int argc, char** argv,
        const std::function<int(const Arguments&, Console&)>& body) {
  reserve_standard_streams();
  handle_signals();
  Console console(program);
  try {
    const int status = body({argv + 1, argv + argc}, console);
    return console.failed() ? 1 : status;
  } catch (const Finished&) {
    return 0;
  } catch (const Interrupted& interruption) {
    console.warn(interruption.what());
    return kSignalStatus + deferred_signal();
  } catch (const std::bad_alloc&) {
    console.error(kOutOfMemory);
  } catch (const std::system_error& error) {
    // That is how a thread fails to start when there is no room for its stack.
    const bool no_room = error.code() == std::errc::resource_unavailable_try_again;
    console.error(no_room ? kOutOfMemory : error.what());
  } catch (const std::exception& error) {
    console.error(error.what());
  }
  return 1;
}

}  // namespace limbsmith::app
