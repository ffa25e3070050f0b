#include "dlog/walks/scheduler.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "cluster/coordinator.hpp"
#include "dlog/ranks/scheduler.hpp"
#include "dlog/walks/costs.hpp"
#include "dlog/walks/search.hpp"
#include "dlog/walks/walker.hpp"

namespace limbsmith::dlog {
namespace {

constexpr std::size_t kMostSearchesAtOnce = 512;
/// A smaller table might keep no point of the cycle that all walks end in, where they meet.
constexpr std::size_t kLeastTableBytes = 16 << 10;

class Scheduler {
 public:
  Scheduler(std::span<const SearchProblem> problems, const SearchSettings& settings,
            Placement where, DeviceSelector& devices, Random& random)
      : problems_(problems),
        settings_(settings),
        monitor_(devices.monitor()),
        random_(random),
        costs_(problems[0].modulus, where.on_gpu(), devices.threads()),
        capacity_(walks_to_fill(where, devices.threads())),
        walker_(problems[0].modulus,
                costs_.depth(total_steps(problems) / static_cast<double>(problems.size())),
                slots_needed(), problems.size(), settings, where, devices.threads(), random),
        outcomes_(problems.size()) {}

  /// The host works on one launch's points while the next launch runs.
  std::vector<Outcome> run() {
    std::optional<LaunchOutput> unread;
    SaveTimer timer;
    for (rearrange(); !running_.empty(); rearrange()) {
      unread = walker_.launch([&] {
        if (unread) absorb(*unread);
      });
      const auto save_all = [&] {
        absorb(*std::exchange(unread, std::nullopt));
        save();
        timer.restart();
      };
      try {
        monitor_.advance(std::reduce(unread->steps.begin(), unread->steps.end(), 0.0));
      } catch (const Interrupted&) {
        save_all();
        throw;
      }
      if (is_time_to_save(settings_.state, timer)) save_all();
    }
    return outcomes_;
  }

 private:
  /// A herd of kangaroos keeps its size, even if it was made for other hardware.
  std::size_t slots_needed() const {
    std::size_t slots = std::max(capacity_, settings_.walks.value_or(0));
    for (const SearchProblem& problem : problems_) {
      if (settings_.state == nullptr || problem.kind != SearchProblem::Kind::kKangaroo) continue;
      if (const auto record = settings_.state->search(problem)) {
        slots = std::max(slots, record->design.walks);
      }
    }
    return slots;
  }

  void absorb(const LaunchOutput& output) {
    for (auto& [index, search] : running_) search.count(static_cast<double>(output.steps[index]));
    walker_.read(output, [&](std::uint32_t index, const StoredPoint& point) {
      Search& search = running_.at(index);
      return search.outcome() || search.add(point);
    });
    for (auto& [index, search] : running_) search.give_up_if_hopeless();
  }

  /// Between launches.
  void rearrange() {
    std::erase_if(running_, [&](auto& entry) { return retire(entry.first); });
    admit_searches();
  }

  bool retire(std::uint32_t index) {
    Search& search = running_.at(index);
    if (!search.outcome()) return false;
    problems_[index].check(*search.outcome());
    outcomes_[index] = *search.outcome();
    search.save({});
    walker_.remove(index);
    return true;
  }

  void admit_searches() {
    const std::size_t at_once =
        std::min({problems_.size(), kMostSearchesAtOnce, walker_.slots() / kWalksToAGroup / 2 + 1,
                  std::max<std::size_t>(1, settings_.memory / kLeastTableBytes)});
    const std::size_t table_bytes = settings_.memory / at_once;
    const std::uint32_t first = admitted_;
    std::vector<Walker::Track> tracks;
    while (admitted_ < problems_.size() && running_.size() < at_once &&
           tracks.size() < walker_.free_groups()) {
      const SearchProblem& problem = problems_[admitted_];
      const WalkDesign design =
          settled(costs_.design(problem, capacity_, table_bytes), settings_, random_);
      Search& search =
          running_.try_emplace(admitted_++, problem, design, table_bytes, settings_.state)
              .first->second;
      tracks.push_back({&search.plan(), search.plan().design().walks, problem.expected_steps(),
                        search.take_stored_walks()});
    }
    walker_.add(first, std::move(tracks));
  }

  void save() {
    if (settings_.state == nullptr || !settings_.state->store().is_saving()) return;
    auto walks = walker_.walks();
    for (auto& [index, search] : running_) search.save(std::move(walks[index]));
    settings_.state->store().save();
  }

  std::span<const SearchProblem> problems_;
  const SearchSettings& settings_;
  Monitor& monitor_;
  Random& random_;
  WalkCosts costs_;
  std::size_t capacity_;
  std::map<std::uint32_t, Search> running_;
  Walker walker_;
  std::uint32_t admitted_ = 0;
  std::vector<Outcome> outcomes_;
};

}  // namespace

WorkEstimate work_of(std::span<const SearchProblem> problems, const SearchSettings& settings,
                     int threads) {
  const int ranks = settings.coordinator != nullptr ? settings.coordinator->size() : 1;
  return WalkCosts::estimate(problems[0].modulus, total_steps(problems) / ranks, threads);
}

std::vector<Outcome> answer(std::span<const SearchProblem> problems, const SearchSettings& settings,
                            DeviceSelector& devices, Random& random) {
  std::vector<std::optional<Outcome>> stored(problems.size());
  std::vector<SearchProblem> open;
  for (std::size_t i = 0; i < problems.size(); ++i) {
    if (settings.state != nullptr) stored[i] = settings.state->outcome(problems[i]);
    if (!stored[i]) open.push_back(problems[i]);
  }
  std::vector<Outcome> found;
  if (!open.empty()) {
    const Placement where = devices.place(work_of(open, settings, devices.threads()));
    devices.monitor().begin("collision search", total_steps(open), "steps");
    const auto answer_all = settings.coordinator != nullptr ? answer_with_coordinator : answer_here;
    found = answer_all(open, settings, where, devices, random);
  }
  std::vector<Outcome> outcomes;
  outcomes.reserve(problems.size());
  auto next = found.begin();
  for (const auto& outcome : stored) outcomes.push_back(outcome ? *outcome : *next++);
  return outcomes;
}

std::vector<Outcome> answer_here(std::span<const SearchProblem> problems,
                                 const SearchSettings& settings, Placement where,
                                 DeviceSelector& devices, Random& random) {
  if (problems.empty()) return {};
  return Scheduler(problems, settings, where, devices, random).run();
}

}  // namespace limbsmith::dlog
