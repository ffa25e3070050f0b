#include "dlog/walks/scheduler.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <numeric>

#include "dlog/walks/backend.hpp"
#include "dlog/walks/costs.hpp"
#include "dlog/walks/search.hpp"
#include "dlog/walks/slots.hpp"
#include "gpu/launch.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::dlog {
namespace {

constexpr std::size_t kMostSearchesAtOnce = 512;

// The time between saves doubles from one of these to the other.
constexpr double kFirstSaveSeconds = 1;
constexpr double kMostSaveSeconds = 20;

/// A walk that is silent for this many times the mean has fallen into a cycle.
constexpr double kPatience = 30;

void check(const Question& question, const Outcome& outcome) {
  const Integer expected = question.kind == Question::Kind::kOrder ? Integer(1) : question.target;
  if (!outcome.value) return;
  const bool is_empty = question.kind == Question::Kind::kOrder && NTL::IsZero(*outcome.value);
  if (is_empty || power_mod(question.base, *outcome.value, question.modulus) != expected) {
    throw WrongResult("the result of a search modulo {} fails its check", question.modulus);
  }
}

class Scheduler {
 public:
  Scheduler(std::span<const Question> questions, const SearchSettings& settings,
            Processors& processors, Random& random)
      : questions_(questions),
        settings_(settings),
        monitor_(processors.monitor()),
        threads_(processors.threads()),
        random_(random),
        where_(forecast(questions, processors).where),
        costs_(questions[0].modulus, where_.device != nullptr, threads_),
        capacity_(walks_to_fill(where_, threads_)),
        multisets_(costs_.depth(total_steps(questions) / static_cast<double>(questions.size()))),
        slots_(slots_needed(), random),
        backend_(make_backend(questions[0].modulus, multisets_,
                              {slots_.size(), questions.size(), settings.buffer_points}, where_,
                              threads_)),
        outcomes_(questions.size()) {}

  /// The host works on one launch's points while the next launch runs.
  std::vector<Outcome> run() {
    monitor_.begin("collision search", total_steps(questions_), "steps");
    std::optional<Harvest> unread;
    Stopwatch since_saved;
    double save_seconds = kFirstSaveSeconds;
    for (rearrange(); !running_.empty(); rearrange()) {
      const int rounds = next_rounds();
      auto launch = std::async(std::launch::async, [&] { return backend_->launch(rounds); });
      if (unread) absorb(*unread);
      unread = launch.get();
      pacer_.record(rounds, unread->seconds);
      // The clock runs one launch behind, as the host's reading does.
      if (!unread->buffer_filled) slots_.pass(1.0 * last_rounds_ * multisets_.depth);
      last_rounds_ = rounds;
      const auto save_all = [&] {
        absorb(*std::exchange(unread, std::nullopt));
        save();
        since_saved = {};
        save_seconds = std::min(2 * save_seconds, kMostSaveSeconds);
      };
      try {
        monitor_.advance(std::reduce(unread->steps.begin(), unread->steps.end(), 0.0));
      } catch (const Interrupted&) {
        save_all();
        throw;
      }
      if (settings_.state != nullptr && since_saved.seconds() > save_seconds) save_all();
    }
    return outcomes_;
  }

 private:
  struct Running {
    Search search;
    double expected_steps;
    std::size_t walks = 0;
  };

  /// A herd of kangaroos keeps its size, even if it was made for other hardware.
  std::size_t slots_needed() const {
    std::size_t slots = std::max(capacity_, settings_.walks.value_or(0));
    for (const Question& question : questions_) {
      if (settings_.state == nullptr || question.kind != Question::Kind::kKangaroo) continue;
      if (const auto record = settings_.state->search(question.key())) {
        const std::size_t herd = record->design.walks;
        if (herd > slots && static_cast<double>(herd) > question.expected_steps()) {
          throw Error("the state file is damaged: a search has more walks than steps");
        }
        slots = std::max(slots, herd);
      }
    }
    return slots;
  }

  void absorb(const Harvest& harvest) {
    for (auto& [index, running] : running_) {
      running.search.count(static_cast<double>(harvest.steps[index]));
    }
    const std::size_t sample = harvest.size() > 0 ? sampler_() % harvest.size() : 0;
    for (std::size_t i = 0; i < harvest.size(); ++i) {
      const Label label = harvest.label(i);
      if (label.search >= questions_.size() || label.slot >= slots_.size()) {
        throw WrongResult("a distinguished point belongs to no walk");
      }
      const auto owner = running_.find(label.search);
      if (owner == running_.end() || owner->second.search.outcome()) continue;
      Search& search = owner->second.search;
      if (i == sample) harvest.verify(i, search.plan());
      slots_.heard_from(label);
      if (!search.add({fingerprint(harvest.point(i)), label.path})) slots_.mark(label);
    }
    for (auto& [index, running] : running_) running.search.give_up_if_hopeless();
    slots_.mark_silent([&](std::uint32_t index) {
      return kPatience * running_.at(index).search.plan().design().rarity();
    });
  }

  /// Between launches: restarts walks, retires finished searches, and fills the free slots.
  void rearrange() {
    if (slots_.any_marked()) slots_.restart_marked(backend_->labels());
    std::erase_if(running_, [&](auto& entry) { return retire(entry.first); });
    admit_searches();
    share_out_free_groups();
    backend_->start(slots_.take_changes());
  }

  bool retire(std::uint32_t index) {
    Search& search = running_.at(index).search;
    if (!search.outcome()) return false;
    check(questions_[index], *search.outcome());
    outcomes_[index] = *search.outcome();
    search.save({});
    slots_.release(index);
    backend_->remove_search(index);
    return true;
  }

  void admit_searches() {
    const std::size_t at_once =
        std::min({questions_.size(), kMostSearchesAtOnce, slots_.size() / kWalksToAGroup / 2 + 1});
    const std::size_t table_bytes = settings_.memory / at_once;
    const std::size_t first = admitted_;
    while (admitted_ < questions_.size() && running_.size() < at_once &&
           admitted_ - first < slots_.free_groups()) {
      const Question& question = questions_[admitted_];
      WalkDesign design = costs_.design(question, capacity_, table_bytes);
      design.seed = random_();
      design.walks = settings_.walks.value_or(design.walks);
      if (settings_.rarity) design.threshold = static_cast<int>(kTagsToAChoice / *settings_.rarity);
      running_.emplace(admitted_++, Running{{question, design, table_bytes, settings_.state},
                                            question.expected_steps()});
    }
    std::vector<std::optional<TableData>> tables(admitted_ - first);
    parallel_for(threads_, tables.size(), [&](std::size_t i) {
      tables[i].emplace(running_.at(first + i).search.plan(), multisets_, backend_->words());
    });
    for (std::size_t i = 0; i < tables.size(); ++i) {
      backend_->add_search(first + i, std::move(*tables[i]));
    }
  }

  /// In proportion to the searches' sizes, so that they end at about the same time.
  void share_out_free_groups() {
    std::multimap<double, std::uint32_t> by_share;
    const auto enqueue = [&](std::uint32_t index, const Running& running) {
      if (running.walks >= running.search.plan().design().walks) return;
      by_share.emplace(static_cast<double>(running.walks) / running.expected_steps, index);
    };
    for (const auto& [index, running] : running_) enqueue(index, running);
    while (slots_.free_groups() > 0 && !by_share.empty()) {
      const std::uint32_t index = by_share.extract(by_share.begin()).mapped();
      Running& running = running_.at(index);
      slots_.assign_group(index, [&] { return running.search.take_stored_walk(); });
      running.walks += kWalksToAGroup;
      enqueue(index, running);
    }
  }

  /// A launch is short beside every running search, and should fill at most half of the buffer.
  int next_rounds() const {
    constexpr double kLaunchesToASearch = 64;
    const auto full = static_cast<double>(pacer_.steps());
    double rounds = full;
    double points_a_round = 0;
    for (const auto& [index, running] : running_) {
      const double steps_a_round = static_cast<double>(running.walks) * multisets_.depth;
      rounds = std::min(rounds, running.expected_steps / steps_a_round / kLaunchesToASearch);
      points_a_round += steps_a_round / running.search.plan().design().rarity();
    }
    const double fewest = full * settings_.shortest_launch_seconds / gpu::Pacer::kLaunchSeconds;
    rounds = std::min(std::max(rounds, fewest),
                      static_cast<double>(settings_.buffer_points) / 2 / points_a_round);
    return static_cast<int>(std::clamp<double>(rounds, 1, kMostRounds));
  }

  void save() {
    if (settings_.state == nullptr) return;
    std::map<std::uint32_t, std::vector<Path>> walks;
    for (const Label& label : backend_->labels()) walks[label.search].push_back(label.path);
    for (auto& [index, running] : running_) running.search.save(std::move(walks[index]));
  }

  std::span<const Question> questions_;
  const SearchSettings& settings_;
  Monitor& monitor_;
  int threads_;
  Random& random_;
  Random sampler_{std::random_device{}()};  // no result depends on it, so it takes no seed
  Placement where_;
  WalkCosts costs_;
  std::size_t capacity_;
  Multisets multisets_;
  Slots slots_;
  std::unique_ptr<Backend> backend_;
  gpu::Pacer pacer_{4};
  int last_rounds_ = 0;
  std::uint32_t admitted_ = 0;
  std::map<std::uint32_t, Running> running_;
  std::vector<Outcome> outcomes_;
};

}  // namespace

Forecast forecast(std::span<const Question> questions, Processors& processors) {
  const Demand demand =
      WalkCosts::demand(questions[0].modulus, total_steps(questions), processors.threads());
  const Placement where = processors.place(demand);
  return {where, where.device != nullptr ? demand.gpu_seconds : demand.cpu_seconds};
}

std::vector<Outcome> answer(std::span<const Question> questions, const SearchSettings& settings,
                            Processors& processors, Random& random) {
  std::vector<std::optional<Outcome>> stored(questions.size());
  std::vector<Question> open;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    if (settings.state != nullptr) stored[i] = settings.state->outcome(questions[i].key());
    stored[i] ? check(questions[i], *stored[i]) : open.push_back(questions[i]);
  }
  const std::vector<Outcome> found =
      open.empty() ? std::vector<Outcome>() : Scheduler(open, settings, processors, random).run();
  std::vector<Outcome> outcomes;
  outcomes.reserve(questions.size());
  auto next = found.begin();
  for (const auto& outcome : stored) outcomes.push_back(outcome ? *outcome : *next++);
  return outcomes;
}

}  // namespace limbsmith::dlog
