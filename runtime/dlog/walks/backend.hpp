#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dlog/walks/tables.hpp"
#include "gpu/device_selector.hpp"
#include "kernels/rho/walk.hpp"

namespace limbsmith::dlog {

/// Walks are handed out in groups of this size, so that a warp serves one search.
inline constexpr std::size_t kWalksToAGroup = 32;

/// What one launch gave.
struct LaunchOutput {
  static constexpr std::size_t kLabelWords = sizeof(Label) / sizeof(std::uint32_t);

  /// A record is a label, then a point padded to whole 16-byte stores.
  static constexpr std::size_t record_words(std::size_t words) {
    return kLabelWords + (words + 3) / 4 * 4;
  }

  std::size_t size() const { return records.size() / record_words(words); }
  Label label(std::size_t index) const;
  std::span<const std::uint32_t> point(std::size_t index) const {
    return std::span(records).subspan(index * record_words(words) + kLabelWords, words);
  }

  /// Throws WrongResult unless that point is where its path leads.
  void verify(std::size_t index, const Plan& plan) const;

  std::size_t words = 0;
  std::vector<std::uint32_t> records;
  std::vector<std::uint64_t> steps;  ///< for each search
  bool buffer_filled = false;        ///< so some walks have waited
  double seconds = 0;
};

struct BackendSize {
  std::size_t walks = 0;  ///< whole groups
  std::size_t searches = 0;
  std::size_t buffer_points = 0;
};

/// Runs the walks of several searches with one modulus. Every slot is idle at first.
/// At a launch, a group's slots must be all idle or all walking.
class Backend {
 public:
  virtual ~Backend() = default;

  /// The width that TableData must have.
  virtual std::size_t words() const = 0;

  virtual void add_search(std::uint32_t search, TableData tables) = 0;
  /// Its walks must get new labels before the next launch.
  virtual void remove_search(std::uint32_t search) = 0;

  /// Puts each walk in its slot, at the end of its path.
  virtual void start(std::span<const Label> labels) = 0;
  virtual LaunchOutput launch(int rounds) = 0;
  virtual std::vector<Label> labels() = 0;
};

/// The number of walks that keeps the hardware busy, in whole groups.
std::size_t walks_to_fill(Placement where, int threads);

/// `multisets` must outlive the back end.
std::unique_ptr<Backend> make_backend(const Integer& n, const Multisets& multisets,
                                      BackendSize size, Placement where, int threads);

extern const KernelKind kWalkKernel;

/// Steps a second of the solver's walk modulo n, with exponents tracked and one point in 2^20
/// collected. Throws WrongResult unless sampled points are where their exponents say.
double walk_rate(Placement where, int threads, const Integer& n, Random& random);

// For the two back ends.

std::unique_ptr<Backend> make_cpu_backend(const Integer& n, const Multisets& multisets,
                                          BackendSize size, int threads);
std::unique_ptr<Backend> make_gpu_backend(const Integer& n, const Multisets& multisets,
                                          BackendSize size, Placement where);
/// The bits of the largest count.
int count_bits(std::span<const Label> labels);

}  // namespace limbsmith::dlog
