#include <algorithm>
#include <utility>

#include "common/signals.hpp"
#include "cryptonight/benchmark.hpp"
#include "cryptonight/hasher.hpp"
#include "cryptonight/inputs.hpp"
#include "cryptonight/options.hpp"
#include "cryptonight/output.hpp"

namespace limbsmith::app {
namespace {

class HashApp {
 public:
  HashApp(const Arguments& arguments, Console& console)
      : options_(parse_hash_options(arguments)),
        console_(console),
        devices_(options_.common.device, options_.common.threads, console),
        hasher_(options_.settings, devices_) {}

  void run() {
    const DeferredSignals deferred;  // so that no line of results is cut short
    options_.bench ? bench() : hash_all();
  }

 private:
  enum class Stage { kStart, kReading, kStreaming, kFinishing };

  void bench() {
    Random random(options_.common.seed);
    const auto report = cryptonight::measure(options_.settings, devices_, random);
    const auto& variant = options_.settings.variant;
    console_.print(options_.json ? as_json(report, variant) : as_text(report, variant));
  }

  void hash_all() {
    const auto queue = start_reading(options_.files, options_.hex);
    for (;;) {
      const InputQueue::Status status = queue->poll();
      if (status.ready > 0) {
        cryptonight::Backend& backend = hasher_.backend_for(status.ready);
        status.closed ? enter(Stage::kFinishing, static_cast<double>(status.ready))
                      : enter(Stage::kStreaming, 0);
        hash_batch(backend, queue->take(std::min(status.ready, backend.batch_size())));
      } else if (status.closed) {
        return;
      } else if (status.bytes_read > 0) {
        enter(Stage::kReading, status.bytes_left > 0 ? status.bytes_read + status.bytes_left : 0);
        console_.advance(status.bytes_read);
      }
      console_.advance(0);
    }
  }

  /// Restarts the progress bar if the stage is new. A total of zero is unknown.
  void enter(Stage stage, double total) {
    if (std::exchange(stage_, stage) == stage) return;
    const bool reading = stage == Stage::kReading;
    console_.begin(reading ? "reading" : "hashing", total, reading ? "B" : "hashes");
  }

  /// An editor may have left it. Only the first is mentioned.
  void note_empty_line(const Input& input) {
    if (std::exchange(seen_empty_line_, true)) return;
    console_.note(fmt::format("line {}{} has no digits, and is hashed as the empty input",
                              input.line, input.file == "-" ? "" : " of " + input.file));
  }

  void hash_batch(cryptonight::Backend& backend, const std::vector<Input>& inputs) {
    std::vector<cryptonight::State> states;
    for (const Input& input : inputs) {
      if (input.state) states.push_back(*input.state);
      if (input.is_empty_line) note_empty_line(input);
    }
    std::vector<cryptonight::Digest> digests;
    if (!states.empty()) {
      digests = backend.hash(states, [&](double hashes) { console_.advance(hashes); });
    }
    std::string text;
    auto digest = digests.begin();
    for (const Input& input : inputs) {
      if (input.state) {
        text += options_.json ? as_json(input, *digest++) : as_text(input, *digest++);
      } else {
        console_.print(std::exchange(text, {}));
        console_.error(input.failure);
      }
    }
    console_.print(text);
  }

  HashOptions options_;
  Console& console_;
  DeviceSelector devices_;
  cryptonight::Hasher hasher_;
  Stage stage_ = Stage::kStart;
  bool seen_empty_line_ = false;
};

}  // namespace
}  // namespace limbsmith::app

int main(int argc, char** argv) {
  using namespace limbsmith::app;
  return run("limbsmith-cryptonight", argc, argv, [](const Arguments& arguments, Console& console) {
    HashApp(arguments, console).run();
    return 0;
  });
}
