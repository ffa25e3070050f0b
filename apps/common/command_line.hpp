#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/console.hpp"
#include "gpu/device_selector.hpp"
#include "numbers/integer.hpp"

namespace CLI {
class App;
}

namespace limbsmith::app {

using Arguments = std::vector<std::string>;

/// The options that every app has.
struct CommonOptions {
  DeviceChoice device;
  int threads = 0;
  std::uint64_t seed = 0;  ///< random unless given
  bool seed_given = false;
  // Ranks divide what was not given.
  bool card_given = false;
  bool threads_given = false;
};

/// Declares and reads an app's options. It keeps CLI11, which compiles slowly, in one file.
class CommandLine {
 public:
  /// Takes an option's text, and throws Error if that is bad.
  using Reader = std::function<void(const std::string&)>;

  CommandLine(const std::string& program, const std::string& summary, const std::string& examples);
  ~CommandLine();

  void flag(const std::string& names, bool& value, const std::string& help);
  /// `names` without a dash declare a positional argument.
  void option(const std::string& names, const std::string& placeholder, const std::string& help,
              const Reader& read);
  /// An option that takes from `least` to `most` values, or any number if `most` is negative.
  void list(const std::string& names, const std::string& placeholder, const std::string& help,
            int least, int most, const Reader& read_each);

  /// Throws Finished after printing the help or the version, and Error for a bad command line.
  CommonOptions parse(Arguments arguments);

  bool declares(const std::string& name) const;
  bool given(const std::string& name) const;
  /// Throws Error if `name` was given together with any of `others`.
  void forbid_with(const std::string& name, const std::vector<std::string>& others) const;

 private:
  std::unique_ptr<CLI::App> app_;
  CommonOptions common_;
};

/// A width in words that kernels can have. Throws Error.
int parse_words(std::string_view text);

/// There is nothing more to do.
struct Finished {};

/// "Limbsmith" and the version.
std::string product_name();

/// Runs an app's body and turns its end into an exit status: 1 after any error, 128 plus the
/// signal after an interruption, and otherwise what the body returns.
int run(const std::string& program, int argc, char** argv,
        const std::function<int(const Arguments&, Console&)>& body);

}  // namespace limbsmith::app
