#include "batch/chunk.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "numbers/integer.hpp"
#include "support/parallel.hpp"

namespace limbsmith::batch {
namespace {

using Words = std::vector<std::uint32_t>;

static_assert(std::endian::native == std::endian::little, "limbs are copied as bytes");

constexpr std::size_t kPortion = 4096;

/// The words must hold x.
void put(std::span<std::uint32_t> words, const mpz_class& x) {
  const std::size_t used = x == 0 ? 0 : words_for(static_cast<long>(bits_of(x)));
  std::memcpy(words.data(), mpz_limbs_read(x.get_mpz_t()), used * sizeof words[0]);
  std::ranges::fill(words.subspan(used), 0);
}

void put_reduced(std::span<std::uint32_t> words, const mpz_class& x, const mpz_class& n) {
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

/// Room for the shape's items, with zeros after them.
void lay_out(Words& array, const Chunk::Shape& shape, std::size_t item_words) {
  array.resize(shape.items.size() * item_words);
  array.resize(shape.padded * item_words);
}

}  // namespace

std::size_t Chunk::Shape::y_words() const { return words_for(static_cast<long>(y_bits)); }

void Chunk::pack(const Job& job, const Shape& next, int threads) {
  shape = next;
  const std::size_t words = shape.words;
  const std::size_t y_words = shape.y_words();
  lay_out(xs, shape, words);
  lay_out(moduli, shape, job.moduli.is_shared() ? 0 : words);
  if (job.shares_exponent()) {
    ys.resize(y_words);
    put(ys, job.ys[0]);
  } else {
    lay_out(ys, shape, y_words);
  }
  parallel_in_portions(threads, shape.items.size(), kPortion, [&](std::size_t at) {
    const std::size_t item = shape.items[at];
    const mpz_class& n = job.moduli[item];
    put_reduced({&xs[at * words], words}, job.xs[item], n);
    if (!job.moduli.is_shared()) put({&moduli[at * words], words}, n);
    if (job.operation == Operation::kMultiply) {
      put_reduced({&ys[at * words], words}, job.ys[item], n);
    } else if (job.operation == Operation::kPower && !job.shares_exponent()) {
      put({&ys[at * y_words], y_words}, job.ys[item]);
    }
  });
}

void Chunk::unpack(std::span<mpz_class> results, int threads) const {
  parallel_in_portions(threads, shape.items.size(), kPortion, [&](std::size_t at) {
    take(results[shape.items[at]], {&xs[at * shape.words], shape.words});
  });
}

}  // namespace limbsmith::batch
