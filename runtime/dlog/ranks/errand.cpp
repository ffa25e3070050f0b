#include "dlog/ranks/errand.hpp"

#include "cluster/packing.hpp"
#include "dlog/walks/costs.hpp"
#include "dlog/walks/scheduler.hpp"
#include "dlog/walks/walker.hpp"

namespace limbsmith::dlog {
namespace {

/// Walks a rank's share of a search, and sends one launch's points while the next launch runs.
class Scout {
 public:
  Scout(Errand& errand, Placement where, cluster::Line& line, Processors& processors)
      : line_(line),
        monitor_(processors.monitor()),
        checkpoints_(errand.checkpoints),
        random_(errand.seed),
        plan_(errand.questions.at(0), errand.design),
        steps_(plan_.question().expected_steps() * static_cast<double>(errand.walks) /
               static_cast<double>(errand.design.walks)),
        walker_(modulus(),
                WalkCosts(modulus(), where.device != nullptr, processors.threads()).depth(steps_),
                errand.walks, 1, errand.settings, where, processors.threads(), random_),
        thinning_(errand.thinning) {
    walker_.add(0, {{&plan_, errand.walks, steps_, std::move(errand.stored)}});
  }

  void run() {
    SaveTimer timer(SaveTimer::kLongestSeconds / 2);
    while (!over_) {
      unread_ = walker_.launch([&] { send({}); });
      try {
        monitor_.advance(static_cast<double>(unread_->steps[0]));
        read_receipts();
      } catch (const Interrupted&) {
        send_checkpoint();
        throw;
      }
      if (!checkpoints_ || !timer.due()) continue;
      send_checkpoint();
      timer.restart();
    }
    line_.reply(cluster::pack(
        Sighting{.steps = unread_ ? static_cast<double>(unread_->steps[0]) : 0, .is_last = true}));
  }

 private:
  const Integer& modulus() const { return plan_.question().modulus; }

  void send_checkpoint() { send(checkpoints_ ? walker_.walks()[0] : std::vector<Path>()); }

  void send(std::vector<Path> walks) {
    if (!unread_) return;
    Sighting sighting{static_cast<double>(unread_->steps[0]), {}, std::move(walks)};
    walker_.read(*unread_, [&](std::uint32_t /*search*/, const StoredPoint& point) {
      if (PointTable::admits(point, thinning_)) sighting.points.push_back(point);
      return true;
    });
    unread_.reset();
    line_.reply(cluster::pack(sighting));
    ++unanswered_;
  }

  /// It waits if rank 0 has fallen far behind, whose memory the sightings would fill.
  void read_receipts() {
    constexpr int kMostUnanswered = 64;
    constexpr double kSecondsBetweenLooks = 0.02;
    while (!over_) {
      const bool must_wait = unanswered_ >= kMostUnanswered;
      const auto remark = line_.remark(must_wait ? kSecondsBetweenLooks : 0);
      if (!remark && !must_wait) return;
      monitor_.advance(0);
      if (!remark) continue;
      auto receipt = cluster::unpack<Receipt>(*remark);
      --unanswered_;
      thinning_ = receipt.thinning;
      over_ = receipt.search_is_over;
      walker_.restart(std::move(receipt.merged));
    }
  }

  cluster::Line& line_;
  Monitor& monitor_;
  bool checkpoints_;
  Random random_;
  Plan plan_;
  double steps_;  // that this rank should take
  Walker walker_;
  int thinning_;
  std::optional<Harvest> unread_;
  int unanswered_ = 0;
  bool over_ = false;
};

void run_errand(std::string_view order, cluster::Line& line, Processors& processors) {
  auto errand = cluster::unpack<Errand>(order);
  const Demand demand = WalkCosts::demand(errand.questions.at(0).modulus, 0, 1);
  const Placement where =
      errand.on_gpu ? processors.place(Demand::unbounded(demand.image, demand.words)) : Placement();
  Random random(errand.seed);
  switch (errand.kind) {
    case Errand::Kind::kCapacity:
      return line.reply(cluster::pack(walks_to_fill(where, processors.threads())));
    case Errand::Kind::kAnswer:
      return line.reply(
          cluster::pack(answer_here(errand.questions, errand.settings, where, processors, random)));
    case Errand::Kind::kWalk:
      return Scout(errand, where, line, processors).run();
  }
}

}  // namespace

cluster::Service make_service() { return run_errand; }

Errand errand_for(Errand::Kind kind, std::vector<Question> questions, Placement where,
                  SearchSettings settings, Random& random) {
  settings.state = nullptr;
  settings.crew = nullptr;
  return {kind, std::move(questions), where.device != nullptr, settings, random()};
}

}  // namespace limbsmith::dlog
