#include "cluster/crew.hpp"

#include <chrono>

#include "cluster/packing.hpp"
#include "cluster/seats.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::cluster {
namespace {

/// mpirun kills a job one second after it has signalled it, which must have saved and printed by
/// then.
constexpr double kPromptSeconds = 0.4;
constexpr double kTickSeconds = 0.02;

}  // namespace

Crew::Crew(std::unique_ptr<Transport> transport, Staff own, double patience_seconds)
    : post_(std::move(transport), patience_seconds),
      own_(std::move(own)),
      patience_seconds_(patience_seconds),
      orders_(post_.seats().size()),
      own_helper_([this] { serve_on(post_, own_); }) {}

Crew::~Crew() {
  dismiss();
  own_helper_.join();
  try {
    post_.close(lost_.empty());
  } catch (const std::exception&) {
    // The results are out by now, and the launcher reports a rank that has not closed.
  }
}

void Crew::prepare() { call_all(Letter::Kind::kPrepare); }

void Crew::order(int rank, char service, std::string body) {
  body += service;
  post_.send({Letter::Kind::kOrder, rank, ++orders_[rank], std::move(body)});
}

void Crew::remark(int rank, std::string body) {
  post_.send({Letter::Kind::kRemark, rank, orders_[rank], std::move(body)});
}

void Crew::cancel(int rank) { post_.send({Letter::Kind::kCancel, rank, ++orders_[rank]}); }

std::optional<Reply> Crew::receive(Monitor& monitor, double seconds) {
  monitor.advance(0);
  for (auto letter = post_.for_crew().take(seconds); letter; letter = post_.for_crew().take(0)) {
    if (auto reply = open(std::move(*letter), monitor)) return reply;
  }
  return std::nullopt;
}

std::optional<Reply> Crew::open(Letter letter, Monitor& monitor) {
  const int rank = letter.peer;
  switch (letter.kind) {
    case Letter::Kind::kReply:
      reply_bytes_ += letter.body.size();
      if (letter.order == orders_[rank]) return Reply{rank, std::move(letter.body)};
      break;
    case Letter::Kind::kNote:
      monitor.note(fmt::format("{}: {}", name(rank), letter.body));
      break;
    case Letter::Kind::kProgress:
      vouch(rank, [&] { monitor.advance(unpack<double>(letter.body)); });
      break;
    case Letter::Kind::kFailure:
      throw Error("{}: {}", name(rank), letter.body);
    case Letter::Kind::kWrongResult:
      blame(rank, letter.body);
    case Letter::Kind::kLost:
      lost_.insert(rank);
      throw Error("{}", letter.body);
    case Letter::Kind::kSignalled:
      // A launcher signals all ranks, and then this one's own signal is about to come.
      std::this_thread::sleep_for(std::chrono::duration<double>(5 * kTickSeconds));
      monitor.advance(0);
      throw Error("{} was stopped by a signal", name(rank));
    default:
      break;
  }
  return std::nullopt;
}

void Crew::recall(Monitor& monitor, const std::function<void(const Reply&)>& take) {
  using Kind = Letter::Kind;
  const auto read = [&](Letter letter) {
    if (letter.kind == Kind::kProgress || letter.kind == Kind::kSignalled) return;
    try {
      if (const auto reply = open(std::move(letter), monitor)) take(*reply);
    } catch (const Error& another) {
      monitor.warn(another.what());  // the caller has the first cause in hand
    }
  };
  for (const int rank : await(call_all(Kind::kRecall), Kind::kRecalled, kPromptSeconds, read)) {
    monitor.warn(fmt::format("{} does not answer, and may have been killed", name(rank)));
  }
  for (int rank = 0; rank < size(); ++rank) cancel(rank);
}

void Crew::vouch(int rank, const std::function<void()>& check) const {
  try {
    check();
  } catch (const WrongResult& failure) {
    blame(rank, failure.what());
  }
}

void Crew::blame(int rank, std::string_view cause) const {
  throw WrongRank(fmt::format("{} gave a wrong result: {}", name(rank), cause), rank);
}

std::set<int> Crew::call_all(Letter::Kind kind) {
  std::set<int> reachable;
  for (int rank = 0; rank < size(); ++rank) {
    post_.send({kind, rank, orders_[rank]});
    if (!lost_.contains(rank)) reachable.insert(rank);
  }
  return reachable;
}

std::string Crew::name(int rank) const { return name_of(post_.seats(), rank); }

std::set<int> Crew::await(std::set<int> ranks, Letter::Kind answer, double seconds_after_a_signal,
                          const std::function<void(Letter)>& on_other) {
  const auto limit = [&] { return own_.signalled() ? seconds_after_a_signal : patience_seconds_; };
  for (const Stopwatch waited; !ranks.empty() && waited.seconds() < limit();) {
    auto letter = post_.for_crew().take(kTickSeconds);
    if (!letter) continue;
    if (letter->kind == Letter::Kind::kLost) lost_.insert(letter->peer);
    if (letter->kind == Letter::Kind::kLost || letter->kind == answer) ranks.erase(letter->peer);
    if (letter->kind != answer) on_other(std::move(*letter));
  }
  return ranks;
}

/// MPI's clean end waits for every rank, so it is taken only once all have answered.
void Crew::dismiss() {
  constexpr double kSecondsToLeave = 5;
  lost_.merge(await(call_all(Letter::Kind::kLeave), Letter::Kind::kLeft, kSecondsToLeave,
                    [](const Letter& /*late*/) {}));
  for (int rank = 0; rank < size(); ++rank) {
    post_.send({Letter::Kind::kClose, rank, 0, lost_.empty() ? "together" : ""});
  }
}

}  // namespace limbsmith::cluster
