#include "batch/gpu_backend.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "batch/chunk.hpp"
#include "gpu/array.hpp"
#include "gpu/launch.hpp"
#include "gpu/shared_modulus.hpp"
#include "kernels/batch/args.hpp"

namespace limbsmith::batch {
namespace {

using Buffer = gpu::Buffer<std::uint32_t>;

constexpr int kWidestWindow = 5;
// A chunk is short, so that the first and last copies matter little, and its memory is soon reused.
constexpr double kChunkSeconds = 0.01;
// A display's watchdog ends a launch after two seconds, and its card may be a slow one.
constexpr double kLongestLaunchSeconds = 0.2;
constexpr std::size_t kChunkWords = std::size_t{2} << 20;
constexpr std::size_t kMostChunkWords = std::size_t{16} << 20;  // even if the card is not full

/// The window with the fewest products, counting those that fill the table.
int window_for(std::size_t bits) {
  const auto products = [&](int window) { return (std::size_t{1} << window) + bits / window; };
  int window = 1;
  while (window < kWidestWindow && products(window + 1) < products(window)) ++window;
  return window;
}

/// A chunk and its copy on the card. While a kernel works on one slot, the host serves another.
struct Slot {
  explicit Slot(gpu::Device& device) : xs(device), ys(device), moduli(device) {}

  bool empty() const { return chunk.shape.items.empty(); }

  Chunk chunk;
  Buffer xs, ys, moduli;
};

class GpuRun {
 public:
  GpuRun(const Job& job, Placement where, int threads, Monitor& monitor)
      : job_(job),
        monitor_(monitor),
        device_(*where.device),
        image_(*where.image),
        words_(image_.field.words),
        lanes_(image_.field.lanes),
        threads_(threads),
        kernel_(where, entry_point()),
        modulus_(where, gpu::Form::kReduced) {
    if (job.moduli.is_shared()) shared_modulus_ = modulus_.parameters_for(from_gmp(job.moduli[0]));
  }

  /// Moves as many of the first items as one launch should take to the card. There may be none.
  void fill(Slot& slot, std::span<const std::size_t>& items) {
    slot.chunk.shape = {};
    if (items.empty()) return;
    slot.chunk.pack(job_, first_shape(items), threads_);
    items = items.subspan(slot.chunk.shape.items.size());
    slot.xs.send(slot.chunk.xs);
    slot.ys.send(slot.chunk.ys);
    if (!shared_modulus_) slot.moduli.send(slot.chunk.moduli);
  }

  /// Starts to replace the slot's xs by the results. The future has the kernel's time.
  std::future<double> launch(const Slot& slot) {
    const Chunk::Shape& shape = slot.chunk.shape;
    const std::size_t threads = std::min(shape.padded * lanes_, kernel_.resident_threads());
    const int window = job_.operation == Operation::kPower ? window_for(shape.y_bits) : 0;
    const std::size_t stored_words = image_.field.stored_words();
    tables_.reserve(threads / lanes_ * stored_words * ((1 << window) + 1));
    const int y_words = static_cast<int>(shape.y_words());
    const int piece = window > 0 ? words_to_a_launch(shape, window) : y_words;
    const bool has_unfinished = piece < y_words || !image_.field.is_positional();
    if (has_unfinished) unfinished_.reserve(shape.padded * stored_words);
    const Args whole{.xs = slot.xs.get(),
                     .count = shape.padded,
                     .ys = slot.ys.get(),
                     .y_words = y_words,
                     .y_stride = job_.shares_exponent() ? 0 : y_words,
                     .tables = tables_.get(),
                     .window = window,
                     .unfinished = has_unfinished ? unfinished_.get() : slot.xs.get(),
                     .is_first = true,
                     .is_last = true};
    auto moduli = shared_modulus_ ? *shared_modulus_ : gpu::FieldParameters::at(slot.moduli.get());
    return std::async(std::launch::async,
                      [this, threads, whole, piece, moduli = std::move(moduli)] {
                        double seconds = 0;
                        for (int end = whole.y_words; end > 0;) {
                          const int first = (end - 1) / piece * piece;
                          Args part = whole;
                          part.ys += first;
                          part.y_words = end - first;
                          part.is_first = end == whole.y_words;
                          part.is_last = first == 0;
                          seconds += kernel_(threads, moduli, part);
                          end = first;
                          monitor_.advance(0);
                        }
                        return seconds;
                      });
  }

  /// Fetches a launched slot's results, and checks two of them.
  void collect(Slot& slot, std::span<mpz_class> results) {
    if (slot.empty()) return;
    device_.copy(slot.chunk.xs.data(), slot.xs.get(), std::span(slot.chunk.xs).size_bytes());
    slot.chunk.unpack(results, threads_);
    const auto items = slot.chunk.shape.items;
    const std::array samples{items.back(), items[random_() % items.size()]};
    parallel_for(threads_, samples.size(), [&](std::size_t sample) {
      if (const std::size_t item = samples[sample]; results[item] != job_.compute(item)) {
        throw WrongResult("the GPU's result at index {} differs from GMP's", item);
      }
    });
    monitor_.advance(static_cast<double>(items.size()));
  }

 private:
  EntryPoint<Args> entry_point() const {
    if (job_.operation == Operation::kPower) return kPowerEntry;
    return job_.operation == Operation::kMultiply ? kMultiplyEntry : kInvertEntry;
  }

  std::size_t y_bits(std::size_t item) const {
    if (job_.operation == Operation::kPower) return bits_of(job_.ys[item]);
    return job_.operation == Operation::kMultiply ? kWordBits * words_ : 1;
  }

  /// The items that the card works on at once.
  std::size_t load() const { return kernel_.resident_threads() / lanes_; }

  /// On a full card.
  double product_seconds() const {
    return image_.cost.busy_seconds / device_.card().multiprocessors;
  }

  /// For one product of each of `count` items. Fewer than a load are hardly faster.
  double seconds_of_a_product(std::size_t count) const {
    return product_seconds() * static_cast<double>(std::max(count, load()));
  }

  /// Of the exponents: a multiple of the window.
  int words_to_a_launch(const Chunk::Shape& shape, int window) const {
    const double words =
        kLongestLaunchSeconds / seconds_of_a_product(shape.items.size()) / kWordBits;
    return window *
           static_cast<int>(std::clamp(words / window, 1.0, static_cast<double>(shape.y_words())));
  }

  /// Whole loads of the card, until they take long enough or too much memory.
  Chunk::Shape first_shape(std::span<const std::size_t> items) const {
    const std::size_t load = this->load();
    std::size_t count = 0;
    std::size_t most_bits = 0;
    for (double seconds = 0; count < items.size(); ++count) {
      const std::size_t bits = std::max(most_bits, y_bits(items[count]));
      const std::size_t item_words = words_ + (job_.shares_exponent() ? 0 : bits / kWordBits);
      const std::size_t words = (count + 1) * item_words;
      const bool is_enough = seconds > kChunkSeconds || words > kChunkWords;
      if (count > 0 && (words > kMostChunkWords || (is_enough && count % load == 0))) break;
      // One long exponent must not make many loads of short ones take several launches.
      if (count >= load && bits > most_bits &&
          static_cast<double>(bits) * seconds_of_a_product(count) > kLongestLaunchSeconds)
        break;
      most_bits = bits;
      seconds += product_seconds() * job_.products(items[count]);
    }
    return {items.first(count), kernel_.padded(count * lanes_) / lanes_, words_, most_bits};
  }

  const Job& job_;
  Monitor& monitor_;
  gpu::Device& device_;
  const gpu::Image& image_;
  std::size_t words_;
  std::size_t lanes_;
  int threads_;
  gpu::Launcher<Args> kernel_;
  gpu::SharedModulus modulus_;
  std::optional<gpu::FieldParameters> shared_modulus_;
  Buffer tables_{device_};
  Buffer unfinished_{device_};  // the powers between their launches
  Random random_{std::random_device()()};
};

}  // namespace

double run_on_gpu(const Job& job, std::span<const std::size_t> items, Placement where, int threads,
                  std::span<mpz_class> results, Monitor& monitor) {
  GpuRun run(job, where, threads, monitor);
  Slot running(*where.device);
  Slot other(*where.device);
  double seconds = 0;
  for (run.fill(running, items); !running.empty(); std::swap(running, other)) {
    auto launched = run.launch(running);
    run.collect(other, results);
    run.fill(other, items);
    seconds += launched.get();
  }
  run.collect(other, results);
  return seconds;
}

}  // namespace limbsmith::batch
