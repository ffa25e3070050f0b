#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "dlog/walks/backend.hpp"
#include "numbers/cpu_field.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::dlog {
namespace {

/// CpuField with the operations that only walks need, as the GPU's fields define them.
class WalkField : public CpuField {
 public:
  using Stored = std::uint32_t;

  struct Buffer {
    LaunchOutput& output;
    std::mutex& mutex;
    std::size_t capacity;
  };

  explicit WalkField(const Integer& n) : CpuField(n), words_(2 * n.size()) {}

  std::size_t words() const { return words_; }
  static bool leads() { return true; }

  void load(Value& r, const Stored* values, std::size_t at) const {
    std::memcpy(r.data(), values + at * words_, words_ * sizeof(Stored));
  }

  static std::uint32_t fraction(const Value& x, const std::uint32_t* expansions, std::size_t row) {
    const std::uint32_t* digits = expansions + row * TableData::expansion_stride(2 * x.size());
    const auto window = [&](int i) {
      return std::uint64_t{digits[i]} << kWordBits | digits[i + 1];
    };
    std::uint64_t sum = 0;
    for (const mp_limb_t limb : x) {
      sum += static_cast<std::uint32_t>(limb) * window(0) + (limb >> kWordBits) * window(1);
      digits += 2;
    }
    return sum >> kWordBits;
  }

  std::uint32_t fraction_error() const { return words_ + 1; }

  bool write_point(const Buffer& buffer, const Value& x, const Label& label) const {
    const std::scoped_lock lock(buffer.mutex);
    if (buffer.output.size() == buffer.capacity) {
      buffer.output.buffer_filled = true;
      return false;
    }
    auto& records = buffer.output.records;
    const std::size_t at = records.size();
    records.resize(at + LaunchOutput::record_words(words_));
    std::memcpy(&records[at], &label, sizeof label);
    std::memcpy(&records[at + LaunchOutput::kLabelWords], x.data(), words_ * sizeof(Stored));
    return true;
  }

 private:
  std::size_t words_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Integer& n, const Multisets& multisets, BackendSize size, int threads)
      : field_(n),
        multisets_(multisets),
        size_(size),
        threads_(threads),
        labels_(size.walks, {{}, Label::kIdle, 0}),
        points_(size.walks, field_.zero()) {}

  std::size_t words() const override { return field_.words(); }

  void add_search(std::uint32_t search, TableData tables) override {
    tables_.insert_or_assign(search, std::move(tables));
  }

  void remove_search(std::uint32_t search) override { tables_.erase(search); }

  void start(std::span<const Label> labels) override {
    const int bits = count_bits(labels);
    const double products = static_cast<double>(labels.size()) * (kLabelBits + kMultipliers * bits);
    parallel_for(threads_for(products), labels.size(), [&](std::size_t index) {
      const Label& label = labels_[labels[index].slot] = labels[index];
      if (label.search == Label::kIdle) return;
      WalkField field = field_;
      CpuWalk::place(field, tables_of(label), label.path, bits, points_[label.slot]);
    });
  }

  LaunchOutput launch(int rounds) override {
    const Stopwatch stopwatch;
    LaunchOutput output{words(), {}, std::vector<std::uint64_t>(size_.searches)};
    std::mutex mutex;
    const WalkField::Buffer buffer{output, mutex, size_.buffer_points};
    const double products = static_cast<double>(labels_.size()) * rounds;
    parallel_for(threads_for(products), labels_.size(), [&](std::size_t slot) {
      if (labels_[slot].search == Label::kIdle) return;
      WalkField field = field_;
      auto x = points_[slot];  // a copy, which shares no cache line with another thread's
      const std::uint64_t steps =
          CpuWalk::advance(field, tables_of(labels_[slot]), multisets_.successors.data(),
                           multisets_.depth, rounds, buffer, x, labels_[slot]);
      points_[slot] = x;
      const std::scoped_lock lock(mutex);
      output.steps[labels_[slot].search] += steps;
    });
    output.seconds = stopwatch.seconds();
    return output;
  }

  std::vector<Label> labels() override { return labels_; }

 private:
  using CpuWalk = Walk<WalkField>;

  /// No more threads than the work repays starting.
  int threads_for(double products) const {
    constexpr double kLeastSecondsEach = 1e-4;
    const long bits = static_cast<long>(words()) * kWordBits;
    const double shares = products * CpuField::estimate_mul_seconds(bits) / kLeastSecondsEach;
    return static_cast<int>(std::clamp<double>(shares, 1, threads_));
  }

  CpuWalk::FieldTables tables_of(const Label& label) const {
    const TableData& data = tables_.at(label.search);
    return {data.starts.data(), data.products.data(), data.expansions.data(), data.threshold};
  }

  WalkField field_;
  const Multisets& multisets_;
  BackendSize size_;
  int threads_;
  std::map<std::uint32_t, TableData> tables_;
  std::vector<Label> labels_;
  std::vector<CpuField::Value> points_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const Integer& n, const Multisets& multisets,
                                          BackendSize size, int threads) {
  return std::make_unique<CpuBackend>(n, multisets, size, threads);
}

}  // namespace limbsmith::dlog
