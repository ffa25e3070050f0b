#include "dlog/walks/slots.hpp"

#include <algorithm>
#include <utility>

#include "dlog/walks/backend.hpp"
#include "support/error.hpp"

namespace limbsmith::dlog {

Slots::Slots(std::size_t count, Random& random) : random_(random), slots_(count) {
  if (count % kWalksToAGroup != 0) throw Error("{} walks are no whole groups", count);
  for (std::uint32_t first = 0; first < count; first += kWalksToAGroup) free_groups_.insert(first);
}

void Slots::assign_group(std::uint32_t search,
                         const std::function<std::optional<Path>()>& next_path) {
  const std::uint32_t first = free_groups_.extract(free_groups_.begin()).value();
  for (std::uint32_t slot = first; slot < first + kWalksToAGroup; ++slot) {
    put({next_path().value_or(Path{new_seed(slot), {}}), search, slot});
  }
}

void Slots::release(std::uint32_t search) {
  for (std::uint32_t first = 0; first < size(); first += kWalksToAGroup) {
    if (slots_[first].search != search) continue;
    for (std::uint32_t slot = first; slot < first + kWalksToAGroup; ++slot) {
      put({{}, Label::kIdle, slot});
      marked_.erase(slot);
    }
    free_groups_.insert(first);
  }
}

void Slots::mark(const Label& label) {
  if (slots_[label.slot].seed == label.path.seed) marked_.insert(label.slot);
}

void Slots::mark_seeds(std::vector<std::uint64_t> seeds) {
  if (seeds.empty()) return;
  std::sort(seeds.begin(), seeds.end());
  for (std::uint32_t slot = 0; slot < size(); ++slot) {
    const bool busy = slots_[slot].search != Label::kIdle;
    if (busy && std::ranges::binary_search(seeds, slots_[slot].seed)) marked_.insert(slot);
  }
}

void Slots::mark_silent(const std::function<double(std::uint32_t)>& timeout) {
  for (std::uint32_t first = 0; first < size(); first += kWalksToAGroup) {
    if (slots_[first].search == Label::kIdle) continue;
    const double earliest = clock_ - timeout(slots_[first].search);
    for (std::uint32_t slot = first; slot < first + kWalksToAGroup; ++slot) {
      if (slots_[slot].last_heard < earliest) marked_.insert(slot);
    }
  }
}

void Slots::restart_marked(std::span<const Label> current) {
  for (const std::uint32_t slot : std::exchange(marked_, {})) {
    Label label = current[slot];
    label.path.seed = new_seed(slot);
    put(label);
  }
}

std::vector<Label> Slots::take_changes() {
  for (const Label& label : changes_) slots_[label.slot].change = 0;
  return std::exchange(changes_, {});
}

void Slots::put(const Label& label) {
  Slot& slot = slots_[label.slot];
  if (slot.change == 0) changes_.emplace_back();
  slot = {label.search, label.path.seed, clock_, slot.change == 0 ? changes_.size() : slot.change};
  changes_[slot.change - 1] = label;
}

}  // namespace limbsmith::dlog
