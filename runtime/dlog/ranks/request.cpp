#include "dlog/ranks/request.hpp"

#include "cluster/packing.hpp"
#include "dlog/walks/costs.hpp"
#include "dlog/walks/scheduler.hpp"
#include "dlog/walks/walker.hpp"

namespace limbsmith::dlog {
namespace {

/// Walks a rank's share of a search, and sends one launch's points while the next launch runs.
class RankWalker {
 public:
  RankWalker(Request& request, Placement where, cluster::Channel& channel, DeviceSelector& devices)
      : channel_(channel),
        monitor_(devices.monitor()),
        checkpoints_(request.checkpoints),
        random_(request.seed),
        plan_(request.problems.at(0), request.design),
        steps_(plan_.problem().expected_steps() * static_cast<double>(request.walks) /
               static_cast<double>(request.design.walks)),
        walker_(modulus(), WalkCosts(modulus(), where.on_gpu(), devices.threads()).depth(steps_),
                request.walks, 1, request.settings, where, devices.threads(), random_),
        thinning_(request.thinning) {
    walker_.add(0, {{&plan_, request.walks, steps_, std::move(request.stored)}});
  }

  void run() {
    SaveTimer timer(SaveTimer::kLongestSeconds / 2);
    while (!over_) {
      unread_ = walker_.launch([&] { send({}); });
      try {
        monitor_.advance(static_cast<double>(unread_->steps[0]));
        read_acks();
      } catch (const Interrupted&) {
        send_checkpoint();
        throw;
      }
      if (!checkpoints_ || !timer.due()) continue;
      send_checkpoint();
      timer.restart();
    }
    channel_.reply(cluster::pack(PointBatch{
        .steps = unread_ ? static_cast<double>(unread_->steps[0]) : 0, .is_last = true}));
  }

 private:
  const Integer& modulus() const { return plan_.problem().modulus; }

  void send_checkpoint() { send(checkpoints_ ? walker_.walks()[0] : std::vector<Path>()); }

  void send(std::vector<Path> walks) {
    if (!unread_) return;
    PointBatch point_batch{static_cast<double>(unread_->steps[0]), {}, std::move(walks)};
    walker_.read(*unread_, [&](std::uint32_t /*search*/, const StoredPoint& point) {
      if (PointTable::admits(point, thinning_)) point_batch.points.push_back(point);
      return true;
    });
    unread_.reset();
    channel_.reply(cluster::pack(point_batch));
    ++unanswered_;
  }

  /// It waits if rank 0 has fallen far behind, whose memory the point batches would fill.
  void read_acks() {
    constexpr int kMostUnanswered = 64;
    constexpr double kSecondsBetweenLooks = 0.02;
    while (!over_) {
      const bool must_wait = unanswered_ >= kMostUnanswered;
      const auto update = channel_.update(must_wait ? kSecondsBetweenLooks : 0);
      if (!update && !must_wait) return;
      monitor_.advance(0);
      if (!update) continue;
      auto ack = cluster::unpack<Ack>(*update);
      --unanswered_;
      thinning_ = ack.thinning;
      over_ = ack.search_is_over;
      walker_.restart(std::move(ack.merged));
    }
  }

  cluster::Channel& channel_;
  Monitor& monitor_;
  bool checkpoints_;
  Random random_;
  Plan plan_;
  double steps_;  // that this rank should take
  Walker walker_;
  int thinning_;
  std::optional<LaunchOutput> unread_;
  int unanswered_ = 0;
  bool over_ = false;
};

void run_request(std::string_view task, cluster::Channel& channel, DeviceSelector& devices) {
  auto request = cluster::unpack<Request>(task);
  const SearchProblem& first = request.problems.at(0);
  WorkEstimate work = WalkCosts::estimate(first.modulus, first.expected_steps(), 1);
  work.cpu_seconds = WorkEstimate::kUnlimited;
  const Placement where = request.on_gpu ? devices.place(work) : Placement();
  Random random(request.seed);
  switch (request.kind) {
    case Request::Kind::kCapacity:
      return channel.reply(cluster::pack(walks_to_fill(where, devices.threads())));
    case Request::Kind::kAnswer:
      return channel.reply(
          cluster::pack(answer_here(request.problems, request.settings, where, devices, random)));
    case Request::Kind::kWalk:
      return RankWalker(request, where, channel, devices).run();
  }
}

}  // namespace

cluster::Service make_service() { return run_request; }

Request request_for(Request::Kind kind, std::vector<SearchProblem> problems, Placement where,
                    SearchSettings settings, Random& random) {
  settings.state = nullptr;
  settings.coordinator = nullptr;
  return {kind, std::move(problems), where.on_gpu(), settings, random()};
}

}  // namespace limbsmith::dlog
