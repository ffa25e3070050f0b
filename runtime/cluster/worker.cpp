#include "cluster/worker.hpp"

#include <deque>
#include <new>
#include <utility>

#include "cluster/message_pump.hpp"
#include "cluster/packing.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::cluster {
namespace {

/// Unwinds a task whose result nobody wants any more.
struct Superseded {};

class Worker final : public Channel, public Monitor {
 public:
  Worker(MessagePump& pump, const WorkerConfig& worker_config)
      : pump_(pump), worker_config_(worker_config) {}

  bool run() {
    constexpr double kSecondsBetweenLooks = 0.1;
    for (;;) {
      while (!next_) look_for_message(kSecondsBetweenLooks);
      Message message = *std::exchange(next_, std::nullopt);
      updates_.clear();
      task_ = message.task;
      if (message.kind == Kind::kLost) throw Error("{}", message.body);
      if (message.kind == Kind::kClose) return !message.body.empty();
      if (message.kind == Kind::kStop) send(Kind::kStopped);
      if (message.kind == Kind::kLeave) send(Kind::kLeft);
      if (message.kind == Kind::kPrepare || message.kind == Kind::kTask) run_task(message.body);
    }
  }

  void reply(std::string body) override { send(Kind::kReply, std::move(body)); }
  void note(std::string_view message) override { send(Kind::kNote, std::string(message)); }

  std::optional<std::string> update(double seconds) override {
    if (updates_.empty()) look_for_message(seconds);
    if (updates_.empty()) return std::nullopt;
    std::string body = std::move(updates_.front());
    updates_.pop_front();
    return body;
  }

 private:
  using Kind = Message::Kind;

  /// A task ends with its service's key. An empty one only starts the devices.
  void run_task(std::string_view task) {
    try {
      if (!devices_) devices_ = worker_config_.make_devices(*this);
      if (task.empty()) return;
      services_.at(task.back())(task.substr(0, task.size() - 1), *this, *devices_);
    } catch (const Superseded&) {
    } catch (const Interrupted&) {
    } catch (const WrongResult& failure) {
      send(Kind::kWrongResult, failure.what());
    } catch (const std::bad_alloc&) {
      send(Kind::kFailure, "out of memory");
    } catch (const std::exception& failure) {
      send(Kind::kFailure, failure.what());
    }
  }

  void count(double steps) override {
    constexpr double kSecondsBetweenCounts = 0.5;
    steps_ += steps;
    if (since_count_.seconds() < kSecondsBetweenCounts) return;
    since_count_ = {};
    send(Kind::kProgress, pack(std::exchange(steps_, 0)));
  }

  bool stop_requested() override {
    while (look_for_message(0)) continue;
    if (next_ && next_->kind != Kind::kStop) throw Superseded{};
    return next_.has_value();
  }

  /// Takes none while one waits that ends the task.
  bool look_for_message(double seconds) {
    if (worker_config_.signalled() && !std::exchange(signalled_, true)) send(Kind::kSignalled);
    auto message = next_ ? std::nullopt : pump_.for_worker().take(seconds);
    if (!message) return false;
    if (message->kind == Kind::kUpdate) {
      updates_.push_back(std::move(message->body));
    } else {
      next_ = std::move(message);
    }
    return true;
  }

  void send(Kind kind, std::string body = {}) { pump_.send({kind, 0, task_, std::move(body)}); }

  MessagePump& pump_;
  const WorkerConfig& worker_config_;
  std::unique_ptr<DeviceSelector> devices_;
  std::map<char, Service> services_ =
      worker_config_.services;  // what they keep may need the devices
  std::uint64_t task_ = 0;
  std::optional<Message> next_;
  std::deque<std::string> updates_;
  double steps_ = 0;  // that the coordinator has yet to hear of
  Stopwatch since_count_;
  bool signalled_ = false;
};

}  // namespace

bool serve_on(MessagePump& pump, const WorkerConfig& worker_config) {
  return Worker(pump, worker_config).run();
}

void serve(std::unique_ptr<Transport> transport, const WorkerConfig& worker_config) {
  MessagePump pump(std::move(transport), kTimeoutSeconds);
  pump.close(serve_on(pump, worker_config));
}

}  // namespace limbsmith::cluster
