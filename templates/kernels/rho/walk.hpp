#pragma once

// An adding walk with tag tracing (Cheon, Hong and Kim), for the GPU's fields and the CPU's alike.
//
// A point x has a tag: the top 32 bits of the fraction (c x mod n) / n, for a random unit c. The
// tag's top three bits choose the multiplier of the next step, and x is distinguished if its other
// bits are below a threshold. The tag of x M follows from x and the binary expansion of c M / n at
// linear cost, so a round takes several steps through a table of the multipliers' products, and
// then pays for one multiplication.

#include "kernels/formula.hpp"

namespace limbsmith::dlog {

inline constexpr int kMultipliers = 8;
inline constexpr int kChoiceShift = 29;
inline constexpr std::uint32_t kTagsToAChoice = 1U << kChoiceShift;
inline constexpr int kLabelBits = 64;  ///< in a seed, and in each count
inline constexpr int kMostDepth = 15;  ///< a round counts its steps in four bits

/// How a point was reached. The seed's bits choose the factors of the walk's start.
struct Path {
  std::uint64_t seed;
  std::uint64_t counts[kMultipliers];  ///< of the steps with each multiplier

  bool operator==(const Path&) const = default;
};

struct alignas(16) Label {
  static constexpr std::uint32_t kIdle = ~0U;

  Path path;
  std::uint32_t search;  ///< whose tables the walk uses, or kIdle
  std::uint32_t slot;
};

/// The rows of Tables::starts.
enum StartRow : std::uint32_t {
  kOriginRow,
  kOneRow,
  kSeedRows,
  kCountRows = kSeedRows + kLabelBits,  ///< each multiplier's powers 1, 2, 4, ...
  kStartRows = kCountRows + kMultipliers * kLabelBits,
};

/// One search's tables. Points are plain integers, so every factor is in Montgomery form.
template <class Stored>
struct Tables {
  const Stored* starts;
  const Stored* products;           ///< M, for each multiset of multipliers
  const std::uint32_t* expansions;  ///< of c M / n, for the same rows
  std::uint32_t threshold;
};

template <class Field>
class Walk {
 public:
  using Value = typename Field::Value;
  using FieldTables = Tables<typename Field::Stored>;

  /// x = the point at the end of `path`, whose counts are below 2^count_bits.
  LIMBSMITH_FORMULA static void place(Field& field, const FieldTables& tables, const Path& path,
                                      int count_bits, Value& x) {
    Value factor = field.zero();
    field.load(x, tables.starts, kOriginRow);
    LIMBSMITH_UNROLL_IF(false, 1)
    for (int part = 0; part <= kMultipliers; ++part) {
      const std::uint64_t bits = part == 0 ? path.seed : path.counts[part - 1];
      LIMBSMITH_UNROLL_IF(false, 1)
      for (int bit = 0; bit < (part == 0 ? kLabelBits : count_bits); ++bit) {
        const bool chosen = (bits >> bit & 1) != 0;
        field.load(factor, tables.starts, chosen ? kSeedRows + part * kLabelBits + bit : kOneRow);
        field.mul(x, factor, x);
      }
    }
  }

  /// Takes `rounds` rounds of up to `depth` steps, and returns the number of steps.
  /// Of the lanes that share x, only the one that leads keeps the label and counts steps.
  /// `successors[kMultipliers * row + j]` is the row that has one more of multiplier j.
  /// A walk that finds the buffer full waits at its point, and writes it in the next call.
  LIMBSMITH_FORMULA static std::uint64_t advance(Field& field, const FieldTables& tables,
                                                 const std::uint32_t* successors, int depth,
                                                 int rounds, const typename Field::Buffer& buffer,
                                                 Value& x, Label& label) {
    Value product = field.zero();
    Tally tally;
    bool waiting = false;
    LIMBSMITH_UNROLL_IF(false, 1)
    for (int round = 0; round < rounds; ++round) {
      std::uint32_t tag = field.fraction(x, tables.expansions, 0);
      if (!waiting && tag % kTagsToAChoice < tables.threshold) {
        if (field.leads()) tally.move_to(label.path);
        waiting = !field.write_point(buffer, x, label);
      }
      bool moving = !waiting;
      std::uint32_t row = 0;
      std::uint32_t choices = 0;
      LIMBSMITH_UNROLL_IF(false, 1)
      for (int step = 1;; ++step) {
        if (moving) {
          row = successors[kMultipliers * row + tag / kTagsToAChoice];
          choices += 1U << 4 * (tag / kTagsToAChoice);
        }
        if (step == depth) break;
        tag = field.fraction(x, tables.expansions, row);
        moving = moving && is_ordinary(tag, field.fraction_error(), tables.threshold);
      }
      field.load(product, tables.products, row);
      field.mul(x, product, x);
      tally.add(choices);
    }
    return field.leads() ? tally.move_to(label.path) : 0;
  }

 private:
  /// A traced tag may be off by `error` from the one that the point itself has. If that could
  /// change the choice, or the point may be distinguished, the round must end there: the next one
  /// starts from the point's own tag, so walks that meet stay together.
  LIMBSMITH_FORMULA static bool is_ordinary(std::uint32_t tag, std::uint32_t error,
                                            std::uint32_t threshold) {
    return (tag + error) % kTagsToAChoice >= threshold + 2 * error;
  }

  /// Recent steps, in registers.
  class Tally {
   public:
    /// Takes four bits for each multiplier.
    LIMBSMITH_FORMULA void add(std::uint32_t choices) {
      for (int j = 0; j < kMultipliers; ++j) counts_[j] += choices >> 4 * j & 15;
    }

    /// Returns all the steps that it has moved so far.
    LIMBSMITH_FORMULA std::uint64_t move_to(Path& path) {
      for (int j = 0; j < kMultipliers; ++j) {
        path.counts[j] += counts_[j];
        moved_ += counts_[j];
        counts_[j] = 0;
      }
      return moved_;
    }

   private:
    std::uint32_t counts_[kMultipliers] = {};
    std::uint32_t moved_ = 0;
  };
};

/// Keeps a call's steps within a Tally.
inline constexpr int kMostRounds = 1 << 27;

}  // namespace limbsmith::dlog
