#include "ecm/stages/stage2_layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "support/error.hpp"
#include "support/parallel.hpp"

namespace limbsmith::ecm {
namespace {

struct Stride {
  std::uint64_t length;
  Cell coprimes;  // below half the length
};

constexpr auto kStrides = std::to_array<Stride>({
    {30, 4},
    {90, 12},
    {210, 24},
    {420, 48},
    {840, 96},
    {1260, 144},
    {2310, 240},
    {4620, 480},
    {9240, 960},
    {30030, 2880},
    {60060, 5760},
});
constexpr std::array<Cell, 8> kHalfStridesInReach{1, 2, 3, 4, 6, 8, 12, 16};

constexpr Cell kFewestGiants = 2;
/// The host pairs the primes of a block at a time, so this bounds its memory.
constexpr std::uint64_t kLongestBlock = 1 << 25;

double estimate_products(const Stage2Layout& layout, std::uint64_t start, std::uint64_t b2) {
  constexpr double kTableProduct = 1.4;  // it moves more memory than a pair's
  constexpr double kProductsToAPoint = 10;
  constexpr double kProductsToFindABlock = 200;
  const auto span = static_cast<double>(b2 - start);
  const auto stride = static_cast<double>(layout.stride);
  const double density = 1 / std::log(static_cast<double>(start) + span / 2 + 2);
  const double coprime_share = layout.babies / static_cast<double>(layout.reach);
  const double partners = 2 * static_cast<double>(layout.reach) / stride * density / coprime_share;
  const double pairs = span * density * (1 + 1 / (1 + partners)) / 2;

  const double giants = span / stride;
  const double blocks = std::ceil(giants / layout.giants);
  const double tables = kProductsToAPoint * (layout.babies + giants) + 2 * stride +
                        blocks * (layout.babies + kProductsToFindABlock);
  return pairs + kTableProduct * tables;
}

}  // namespace

Stage2Layout Stage2Layout::choose(std::uint64_t start, std::uint64_t b2, std::uint64_t most_cells,
                                  std::uint64_t fewest_blocks) {
  std::optional<Stage2Layout> best;
  for (const auto [stride, coprimes] : kStrides) {
    for (const Cell halves : kHalfStridesInReach) {
      Stage2Layout layout{stride, halves * stride / 2, halves * coprimes, kFewestGiants};
      if (layout.cells() > most_cells) break;
      const std::uint64_t room = (most_cells - kNamedCells - kWorkCells - layout.babies) / 2;
      const std::uint64_t needed =
          (b2 - start) / stride / std::max<std::uint64_t>(fewest_blocks, 1);
      // With as many giants as babies, the work between two blocks is a hundredth of theirs.
      const std::uint64_t enough = std::max<Cell>(layout.babies, 256);
      layout.giants = std::min({needed + kFewestGiants, enough, room, kLongestBlock / stride});
      layout.products = estimate_products(layout, start, b2);
      if (!best || layout.products < best->products) best = layout;
    }
  }
  if (!best) throw Error("stage 2 needs more memory, or fewer curves in a batch");
  return *best;
}

}  // namespace limbsmith::ecm
