#include "cluster/coordinator.hpp"

#include <chrono>

#include "cluster/packing.hpp"
#include "cluster/rank_layout.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::cluster {
namespace {

/// mpirun kills a job one second after it has signalled it, which must have saved and printed by
/// then.
constexpr double kPromptSeconds = 0.4;
constexpr double kTickSeconds = 0.02;

}  // namespace

Coordinator::Coordinator(std::unique_ptr<Transport> transport, WorkerConfig own,
                         double timeout_seconds)
    : pump_(std::move(transport), timeout_seconds),
      own_(std::move(own)),
      timeout_seconds_(timeout_seconds),
      tasks_(pump_.rank_infos().size()),
      own_worker_([this] { serve_on(pump_, own_); }) {}

Coordinator::~Coordinator() {
  shut_down();
  own_worker_.join();
  try {
    pump_.close(lost_.empty());
  } catch (const std::exception&) {
    // The results are out by now, and the launcher reports a rank that has not closed.
  }
}

void Coordinator::prepare() { call_all(Message::Kind::kPrepare); }

void Coordinator::start_task(int rank, char service, std::string body) {
  body += service;
  pump_.send({Message::Kind::kTask, rank, ++tasks_[rank], std::move(body)});
}

void Coordinator::send_update(int rank, std::string body) {
  pump_.send({Message::Kind::kUpdate, rank, tasks_[rank], std::move(body)});
}

void Coordinator::cancel(int rank) { pump_.send({Message::Kind::kCancel, rank, ++tasks_[rank]}); }

std::optional<Reply> Coordinator::receive(Monitor& monitor, double seconds) {
  monitor.advance(0);
  for (auto message = pump_.for_coordinator().take(seconds); message;
       message = pump_.for_coordinator().take(0)) {
    if (auto reply = open(std::move(*message), monitor)) return reply;
  }
  return std::nullopt;
}

std::optional<Reply> Coordinator::open(Message message, Monitor& monitor) {
  const int rank = message.peer;
  switch (message.kind) {
    case Message::Kind::kReply:
      reply_bytes_ += message.body.size();
      if (message.task == tasks_[rank]) return Reply{rank, std::move(message.body)};
      break;
    case Message::Kind::kNote:
      monitor.note(fmt::format("{}: {}", name(rank), message.body));
      break;
    case Message::Kind::kProgress:
      check_rank(rank, [&] { monitor.advance(unpack<double>(message.body)); });
      break;
    case Message::Kind::kFailure:
      throw Error("{}: {}", name(rank), message.body);
    case Message::Kind::kWrongResult:
      reject(rank, message.body);
    case Message::Kind::kLost:
      lost_.insert(rank);
      throw Error("{}", message.body);
    case Message::Kind::kSignalled:
      // A launcher signals all ranks, and then this one's own signal is about to come.
      std::this_thread::sleep_for(std::chrono::duration<double>(5 * kTickSeconds));
      monitor.advance(0);
      throw Error("{} was stopped by a signal", name(rank));
    default:
      break;
  }
  return std::nullopt;
}

void Coordinator::stop_all(Monitor& monitor, const std::function<void(const Reply&)>& take) {
  using Kind = Message::Kind;
  const auto read = [&](Message message) {
    if (message.kind == Kind::kProgress || message.kind == Kind::kSignalled) return;
    try {
      if (const auto reply = open(std::move(message), monitor)) take(*reply);
    } catch (const Error& another) {
      monitor.warn(another.what());  // the caller has the first cause in hand
    }
  };
  for (const int rank : await(call_all(Kind::kStop), Kind::kStopped, kPromptSeconds, read)) {
    monitor.warn(fmt::format("{} does not answer, and may have been killed", name(rank)));
  }
  for (int rank = 0; rank < size(); ++rank) cancel(rank);
}

void Coordinator::check_rank(int rank, const std::function<void()>& check) const {
  try {
    check();
  } catch (const WrongResult& failure) {
    reject(rank, failure.what());
  }
}

void Coordinator::reject(int rank, std::string_view cause) const {
  throw WrongRank(fmt::format("{} gave a wrong result: {}", name(rank), cause), rank);
}

std::set<int> Coordinator::call_all(Message::Kind kind) {
  std::set<int> reachable;
  for (int rank = 0; rank < size(); ++rank) {
    pump_.send({kind, rank, tasks_[rank]});
    if (!lost_.contains(rank)) reachable.insert(rank);
  }
  return reachable;
}

std::string Coordinator::name(int rank) const { return name_of(pump_.rank_infos(), rank); }

std::set<int> Coordinator::await(std::set<int> ranks, Message::Kind answer,
                                 double seconds_after_a_signal,
                                 const std::function<void(Message)>& on_other) {
  const auto limit = [&] { return own_.signalled() ? seconds_after_a_signal : timeout_seconds_; };
  for (const Stopwatch waited; !ranks.empty() && waited.seconds() < limit();) {
    auto message = pump_.for_coordinator().take(kTickSeconds);
    if (!message) continue;
    if (message->kind == Message::Kind::kLost) lost_.insert(message->peer);
    if (message->kind == Message::Kind::kLost || message->kind == answer)
      ranks.erase(message->peer);
    if (message->kind != answer) on_other(std::move(*message));
  }
  return ranks;
}

/// MPI's clean end waits for every rank, so it is taken only once all have answered.
void Coordinator::shut_down() {
  constexpr double kSecondsToLeave = 5;
  lost_.merge(await(call_all(Message::Kind::kLeave), Message::Kind::kLeft, kSecondsToLeave,
                    [](const Message& /*late*/) {}));
  for (int rank = 0; rank < size(); ++rank) {
    pump_.send({Message::Kind::kClose, rank, 0, lost_.empty() ? "together" : ""});
  }
}

}  // namespace limbsmith::cluster
