#include "api/context.hpp"

namespace limbsmith {
namespace {

class Callbacks final : public Monitor {
 public:
  explicit Callbacks(ContextOptions options) : options_(std::move(options)) {}

  void note(std::string_view message) override {
    const std::scoped_lock lock(mutex_);
    if (options_.on_note) options_.on_note(message);
  }

  void begin(std::string_view task, double total, std::string_view unit) override {
    const std::scoped_lock lock(mutex_);
    task_ = task;
    unit_ = unit;
    total_ = total;
    done_ = 0;
  }

 private:
  void count(double steps) override {
    constexpr double kSecondsBetweenCalls = 0.1;
    if (!options_.on_progress) return;
    const std::scoped_lock lock(mutex_);
    done_ += steps;
    if (since_call_.seconds() < kSecondsBetweenCalls) return;
    since_call_ = {};
    options_.on_progress({task_, done_, total_, unit_});
  }

  ContextOptions options_;
  std::mutex mutex_;
  std::string task_;
  std::string unit_;
  double total_ = 0;
  double done_ = 0;
  Stopwatch since_call_;
};

}  // namespace

Context::Context(const ContextOptions& options) {
  const auto start = [&](Monitor& monitor) {
    return DeviceSelector(DeviceChoice::parse(options.device),
                          options.threads > 0 ? options.threads : available_cores(), monitor);
  };
  auto listener = std::make_unique<Callbacks>(options);
  internal_ = std::make_unique<Internal>(*listener, start, options.seed.value_or(random_seed()));
  internal_->own_listener = std::move(listener);
}

Context::Context(std::unique_ptr<Internal> internal) : internal_(std::move(internal)) {}
Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

void Context::Internal::call(Deadline::Limit limit, const std::function<void()>& work) {
  try {
    Monitor nobody;
    Deadline waiting(nobody, limit);
    std::unique_lock lock(turn, std::try_to_lock);
    while (!lock && !lock.try_lock_for(std::chrono::milliseconds(20))) waiting.advance(0);
    monitor.set(std::move(limit));
    work();
  } catch (const Interrupted&) {
    throw Stopped();
  } catch (const Refused& refusal) {
    throw RefusedInput(refusal.what());
  }
}

Deadline::Limit limit_of(const RunOptions& options) {
  const auto& time = options.time_limit;
  return {time ? std::optional(time->count()) : std::nullopt, options.stop};
}

}  // namespace limbsmith
