#include "batch/gpu_backend.hpp"

#include <algorithm>
#include <cstring>
#include <future>

#include "gpu/array.hpp"
#include "gpu/field.hpp"
#include "gpu/launch.hpp"

namespace limbsmith::batch {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr int kWidestWindow = 5;
constexpr std::size_t kMostChunkWords = std::size_t{16} << 20;
constexpr double kChunkSeconds = 0.03;  // short, so that the first and last copies matter little

std::size_t words_of(const mpz_class& x) { return words_for(static_cast<long>(bits_of(x))); }

/// Into zeroed words that hold it.
void put(std::uint32_t* words, const mpz_class& x) {
  static_assert(std::endian::native == std::endian::little);
  if (x != 0) std::memcpy(words, mpz_limbs_read(x.get_mpz_t()), sizeof *words * words_of(x));
}

void put_reduced(std::uint32_t* words, const mpz_class& x, const mpz_class& n) {
  if (x >= 0 && x < n) return put(words, x);
  mpz_class reduced;
  mpz_mod(reduced.get_mpz_t(), x.get_mpz_t(), n.get_mpz_t());
  put(words, reduced);
}

void take(mpz_class& x, std::span<const std::uint32_t> words) {
  const auto limbs = static_cast<mp_size_t>(divide_up(words.size_bytes(), sizeof(mp_limb_t)));
  mp_limb_t* place = mpz_limbs_write(x.get_mpz_t(), limbs);
  place[limbs - 1] = 0;
  std::memcpy(place, words.data(), words.size_bytes());
  mpz_limbs_finish(x.get_mpz_t(), limbs);
}

/// The window with the fewest products, counting those that fill the table.
int window_for(std::size_t bits) {
  const auto products = [&](int window) { return (std::size_t{1} << window) + bits / window; };
  int window = 1;
  while (window < kWidestWindow && products(window + 1) < products(window)) ++window;
  return window;
}

/// The items of one launch, packed, with zeros up to a whole block.
struct Chunk {
  std::span<const std::size_t> items;
  std::size_t padded = 0;
  std::size_t y_bits = 0;
  Words xs{}, ys{}, moduli{};
};

class GpuRun {
 public:
  GpuRun(const Job& job, Placement where, int threads)
      : job_(job),
        device_(*where.device),
        image_(*where.image),
        words_(image_.field.words),
        lanes_(image_.field.lanes),
        threads_(threads),
        kernel_(device_.load(image_, kernel_name())),
        shares_exponent_(job.operation == Operation::kPower && job.ys.is_shared()) {
    if (job.moduli.is_shared()) {
      const Integer n = from_gmp(job.moduli[0]);
      shared_modulus_ = gpu::Field(image_.field, gpu::Form::kReduced, n).parameters();
    }
  }

  /// As many of the first items as one launch should take.
  Chunk pack(std::span<const std::size_t> items) const {
    Chunk chunk = measure(items);
    const std::size_t y_words = words_for(static_cast<long>(chunk.y_bits));
    chunk.xs.resize(chunk.padded * words_);
    chunk.ys.resize(shares_exponent_ ? y_words : chunk.padded * y_words);
    chunk.moduli.resize(shared_modulus_ ? 0 : chunk.xs.size());
    if (shares_exponent_) put(chunk.ys.data(), job_.ys[0]);
    for_each(chunk, [&](std::size_t at, std::size_t item) {
      const mpz_class& n = job_.moduli[item];
      put_reduced(&chunk.xs[at * words_], job_.xs[item], n);
      if (!shared_modulus_) put(&chunk.moduli[at * words_], n);
      if (job_.operation == Operation::kMultiply) {
        put_reduced(&chunk.ys[at * words_], job_.ys[item], n);
      } else if (job_.operation == Operation::kPower && !shares_exponent_) {
        put(&chunk.ys[at * y_words], job_.ys[item]);
      }
    });
    return chunk;
  }

  /// Replaces the chunk's xs by the results, and returns the kernel's time.
  double launch(Chunk& chunk) {
    const std::size_t threads = std::min(chunk.padded * lanes_, kernel_.resident_threads());
    const int y_words = words_for(static_cast<long>(chunk.y_bits));
    const int window = job_.operation == Operation::kPower ? window_for(chunk.y_bits) : 0;
    std::uint32_t* xs = upload(xs_, chunk.xs);
    const std::uint32_t* ys = upload(ys_, chunk.ys);
    std::uint32_t* tables = reserve(tables_, threads / lanes_ * words_ << window);
    const auto start = [&](const auto& moduli) {
      return gpu::launch(device_, kernel_, threads, moduli, xs, chunk.padded, ys, y_words,
                         shares_exponent_ ? 0 : y_words, tables, window);
    };
    const double seconds =
        shared_modulus_ ? start(*shared_modulus_) : start(upload(moduli_, chunk.moduli));
    device_.copy(chunk.xs.data(), xs, std::span(chunk.xs).size_bytes());
    return seconds;
  }

  void unpack(const Chunk& chunk, std::span<mpz_class> results) {
    for_each(chunk, [&](std::size_t at, std::size_t item) {
      take(results[item], std::span(chunk.xs).subspan(at * words_, words_));
    });
    for (const std::size_t item :
         {chunk.items.back(), chunk.items[random_() % chunk.items.size()]}) {
      if (results[item] != job_.compute(item)) {
        throw WrongResult("the GPU's result at index {} differs from GMP's", item);
      }
    }
  }

 private:
  using Buffer = std::optional<gpu::Array<std::uint32_t>>;

  std::string kernel_name() const {
    if (job_.operation == Operation::kPower) return "batch_power";
    return job_.operation == Operation::kMultiply ? "batch_multiply" : "batch_invert";
  }

  std::size_t y_bits(std::size_t item) const {
    if (job_.operation == Operation::kPower) return bits_of(job_.ys[item]);
    return job_.operation == Operation::kMultiply ? kWordBits * words_ : 1;
  }

  /// Whole loads of the card, until they take long enough or too much memory.
  Chunk measure(std::span<const std::size_t> items) const {
    const std::size_t load = kernel_.resident_threads() / lanes_;
    const double product_seconds = image_.purpose.busy_seconds / device_.card().multiprocessors;
    std::size_t count = 0;
    std::size_t most_bits = 0;
    for (double seconds = 0; count < items.size(); ++count) {
      const std::size_t bits = std::max(most_bits, y_bits(items[count]));
      const std::size_t item_words = words_ + (shares_exponent_ ? 0 : bits / kWordBits);
      const bool is_full = (count + 1) * item_words > kMostChunkWords;
      if (count > 0 && (is_full || (count % load == 0 && seconds > kChunkSeconds))) break;
      most_bits = bits;
      seconds += product_seconds * job_.products(items[count]);
    }
    return {items.first(count), kernel_.padded(count * lanes_) / lanes_, most_bits};
  }

  template <class Visit>
  void for_each(const Chunk& chunk, Visit visit) const {
    constexpr std::size_t kPortion = 4096;
    parallel_in_portions(threads_, chunk.items.size(), kPortion,
                         [&](std::size_t at) { visit(at, chunk.items[at]); });
  }

  std::uint32_t* reserve(Buffer& buffer, std::size_t words) {
    if (!buffer || buffer->size() < words) buffer.emplace(device_, words);
    return buffer->get();
  }

  std::uint32_t* upload(Buffer& buffer, const Words& words) {
    reserve(buffer, words.size());
    buffer->write(words);
    return buffer->get();
  }

  const Job& job_;
  gpu::Device& device_;
  const gpu::Image& image_;
  std::size_t words_;
  std::size_t lanes_;
  int threads_;
  gpu::Kernel kernel_;
  bool shares_exponent_;
  std::optional<gpu::PackedArgument> shared_modulus_;
  Buffer xs_, ys_, moduli_, tables_;
  Random random_{std::random_device()()};
};

}  // namespace

std::string_view image_for(const Job& job) {
  return job.moduli.is_shared() ? "batch" : "batch_many";
}

double run_on_gpu(const Job& job, std::span<const std::size_t> items, Placement where, int threads,
                  std::span<mpz_class> results) {
  GpuRun run(job, where, threads);
  double seconds = 0;
  Chunk done;
  for (Chunk next = run.pack(items); !next.items.empty();) {
    Chunk running = std::move(next);
    items = items.subspan(running.items.size());
    auto launched = std::async(std::launch::async, [&] { return run.launch(running); });
    if (!done.items.empty()) run.unpack(done, results);
    next = items.empty() ? Chunk() : run.pack(items);
    seconds += launched.get();
    done = std::move(running);
  }
  run.unpack(done, results);
  return seconds;
}

}  // namespace limbsmith::batch
