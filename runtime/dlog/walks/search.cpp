#include "dlog/walks/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/error.hpp"

namespace limbsmith::dlog {
namespace {

/// The thinning at which an ordinary search fills at most half of the table.
int first_thinning(const SearchProblem& problem, const WalkDesign& design,
                   std::size_t table_bytes) {
  constexpr double kMost = 40;  // leaves a fingerprint enough bits to tell points apart
  const double bytes = problem.expected_steps() / design.rarity() * PointTable::kBytesToAPoint;
  const double halvings = std::ceil(std::log2(2 * bytes / static_cast<double>(table_bytes)));
  return static_cast<int>(std::clamp(halvings, 0.0, kMost));
}

SearchRecord stored_or_new(const SearchProblem& problem, WalkDesign design, std::size_t table_bytes,
                           State* state) {
  auto record = state != nullptr ? state->search(problem) : std::nullopt;
  if (!record) return {design, first_thinning(problem, design, table_bytes), 0, {}};
  // The hardware may have changed. Only a search that can give up must keep its whole design,
  // on which the chance of a miss depends.
  if (!problem.has_answer) return *record;
  // The stored thinning suits the stored rarity. With rarer points it might leave none at all.
  const double before_thinning =
      std::min<double>(record->design.threshold, std::ldexp(design.threshold, record->thinning));
  record->design = {record->design.seed, design.walks,
                    std::max(design.threshold, static_cast<std::uint32_t>(before_thinning))};
  return *record;
}

}  // namespace

Search::Search(const SearchProblem& problem, WalkDesign design, std::size_t table_bytes,
               State* state)
    : Search(problem, stored_or_new(problem, design, table_bytes, state), table_bytes, state) {}

Search::Search(const SearchProblem& problem, SearchRecord record, std::size_t table_bytes,
               State* state)
    : plan_(problem, record.design),
      table_(table_bytes, record.thinning),
      state_(state),
      steps_(record.steps),
      stored_walks_(std::move(record.walks)),
      saved_thinning_(record.thinning) {
  if (state_ == nullptr) return;
  state_->read_points(problem, [&](const StoredPoint& point) { table_.insert(point); });
  saved_points_ = table_.points().size();
  if (saved_points_ > 0) verify(table_.points().back(), kNoSender);
  if (problem.kind != SearchProblem::Kind::kKangaroo) return;

  // A rank's walks may have been saved some seconds before its steps, which then prove nothing.
  std::vector<Pack> packs;
  double walked = 0;
  for (const Path& path : stored_walks_) {
    packs.push_back({1, std::accumulate(path.counts, std::end(path.counts), 0.0)});
    walked += packs.back().steps;
  }
  astray_before_ = std::max(0.0, steps_ - walked + steps_astray(std::move(packs)));
}

void Search::count(double steps) {
  steps_ += steps;
  if (outcome_) outcome_->steps = steps_;
}

bool Search::add(const StoredPoint& point, int sender) {
  const std::optional<Path> earlier = table_.insert(point, sender);
  if (!earlier) return true;
  const Integer value = verify(point, sender);
  // Two points may, very rarely, share no more than their fingerprint.
  if (verify({point.fingerprint, *earlier}, table_.sender_of(point.fingerprint)) != value)
    return true;
  outcome_ = plan_.conclude(*earlier, point.path);
  if (outcome_) outcome_->steps = steps_;
  return outcome_.has_value();
}

Integer Search::verify(const StoredPoint& point, int sender) const {
  const Integer& n = plan_.problem().modulus;
  Integer value = plan_.point_at(point.path);
  std::vector<std::uint32_t> words(words_for(NTL::NumBits(n)));
  to_words(words, value);
  if (fingerprint(words) != point.fingerprint) {
    throw WrongPoint(fmt::format("a distinguished point modulo {} is not where its steps lead", n),
                     sender);
  }
  return value;
}

void Search::forget(int sender) {
  table_.forget(sender);
  saved_points_ = 0;
}

void Search::allow_for_unequal_speeds(std::vector<Pack> packs) {
  if (plan_.problem().kind == SearchProblem::Kind::kKangaroo)
    astray_ = steps_astray(std::move(packs));
}

/// Meetings go with the square of the number of walks that have covered a stretch.
double Search::steps_astray(std::vector<Pack> packs) const {
  std::sort(packs.begin(), packs.end(),
            [](const Pack& a, const Pack& b) { return a.steps * b.walks > b.steps * a.walks; });
  const auto herd = static_cast<double>(plan_.design().walks);
  double astray = 0;
  double ahead = 0;
  for (const auto [walks, steps] : packs) {
    astray += steps * (1 - (2 * ahead + walks) / herd);
    ahead += walks;
  }
  return astray;
}

void Search::give_up_if_hopeless() {
  const double tail = std::ldexp(plan_.design().rarity(), table_.thinning());
  // Steps in a cycle prove nothing, and they yield no new points.
  const double steps = std::min(steps_ - astray_before_ - astray_,
                                static_cast<double>(table_.points().size()) * tail);
  const double chance = plan_.miss_chance(steps, tail);
  if (!outcome_ && chance <= kMissChance) outcome_ = {std::nullopt, chance, steps_};
}

void Search::save(std::vector<Path> walks) {
  if (state_ == nullptr) return;
  if (outcome_) return state_->save_outcome(plan_.problem(), *outcome_);
  // The next run checks this point, and a wrong one would keep the file from opening.
  if (!table_.points().empty()) {
    verify(table_.points().back(), table_.sender_of(table_.points().back().fingerprint));
  }
  if (table_.thinning() != saved_thinning_) saved_points_ = 0;
  state_->save_search(plan_.problem(),
                      {plan_.design(), table_.thinning(), steps_, std::move(walks)},
                      table_.points(), saved_points_);
  saved_points_ = table_.points().size();
  saved_thinning_ = table_.thinning();
}

}  // namespace limbsmith::dlog
