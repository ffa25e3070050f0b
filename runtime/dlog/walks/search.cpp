#include "dlog/walks/search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/error.hpp"

namespace limbsmith::dlog {
namespace {

/// The thinning at which an ordinary search fills at most half of the table.
int first_thinning(const Question& question, const WalkDesign& design, std::size_t table_bytes) {
  constexpr double kMost = 40;  // leaves a fingerprint enough bits to tell points apart
  const double bytes = question.expected_steps() / design.rarity() * PointTable::kBytesToAPoint;
  const double halvings = std::ceil(std::log2(2 * bytes / static_cast<double>(table_bytes)));
  return static_cast<int>(std::clamp(halvings, 0.0, kMost));
}

SearchRecord stored_or_new(const Question& question, WalkDesign design, std::size_t table_bytes,
                           State* state) {
  auto record = state != nullptr ? state->search(question.key()) : std::nullopt;
  if (!record) return {design, first_thinning(question, design, table_bytes), 0, {}};
  // The hardware may have changed. Only a search that can give up must keep its whole design,
  // on which the chance of a miss depends.
  if (question.has_answer) record->design = {record->design.seed, design.walks, design.threshold};
  return *record;
}

}  // namespace

Search::Search(const Question& question, WalkDesign design, std::size_t table_bytes, State* state)
    : Search(question, stored_or_new(question, design, table_bytes, state), table_bytes, state) {}

Search::Search(const Question& question, SearchRecord record, std::size_t table_bytes, State* state)
    : plan_(question, record.design),
      table_(table_bytes, record.thinning),
      state_(state),
      steps_(record.steps),
      stored_walks_(std::move(record.walks)),
      saved_thinning_(record.thinning) {
  std::ranges::reverse(stored_walks_);
  if (state_ == nullptr) return;
  state_->read_points(question.key(), [&](const StoredPoint& point) { table_.insert(point); });
  saved_points_ = table_.points().size();
  if (saved_points_ > 0) recomputed(table_.points().back());
}

std::optional<Path> Search::take_stored_walk() {
  if (stored_walks_.empty()) return std::nullopt;
  const Path path = stored_walks_.back();
  stored_walks_.pop_back();
  return path;
}

bool Search::add(const StoredPoint& point) {
  const std::optional<Path> earlier = table_.insert(point);
  // Two points may, very rarely, share no more than their fingerprint.
  if (!earlier || recomputed({point.fingerprint, *earlier}) != recomputed(point)) return true;
  outcome_ = plan_.conclude(*earlier, point.path);
  if (outcome_) outcome_->steps = steps_;
  return outcome_.has_value();
}

Integer Search::recomputed(const StoredPoint& point) const {
  const Integer& n = plan_.question().modulus;
  Integer value = plan_.point_at(point.path);
  std::vector<std::uint32_t> words(words_for(NTL::NumBits(n)));
  to_words(words, value);
  if (fingerprint(words) != point.fingerprint) {
    throw WrongResult("a distinguished point modulo {} is not where its steps lead", n);
  }
  return value;
}

void Search::give_up_if_hopeless() {
  const double tail = std::ldexp(plan_.design().rarity(), table_.thinning());
  // Steps in a cycle prove nothing, and they yield no new points.
  const double steps = std::min(steps_, static_cast<double>(table_.points().size()) * tail);
  const double chance = plan_.miss_chance(steps, tail);
  if (!outcome_ && chance <= kMissChance) outcome_ = {std::nullopt, chance, steps_};
}

void Search::save(std::vector<Path> walks) {
  if (state_ == nullptr) return;
  const std::string key = plan_.question().key();
  if (outcome_) return state_->save_outcome(key, *outcome_);
  if (table_.thinning() != saved_thinning_) saved_points_ = 0;
  state_->save_search(key, {plan_.design(), table_.thinning(), steps_, std::move(walks)},
                      table_.points(), saved_points_);
  saved_points_ = table_.points().size();
  saved_thinning_ = table_.thinning();
}

}  // namespace limbsmith::dlog
