// Groestl-256, with the tweaks of 2011.

#include "cryptonight/aes_field.hpp"
#include "cryptonight/finalisers.hpp"
#include "support/parallel.hpp"

namespace limbsmith::cryptonight {
namespace {

/// Eight columns, with row r in byte r.
using Matrix = std::array<std::uint64_t, 8>;

struct Permutation {
  std::uint64_t inverted;
  int constant_row;
  std::array<int, 8> shifts;
};

constexpr Permutation kP{0, 0, {0, 1, 2, 3, 4, 5, 6, 7}};
constexpr Permutation kQ{~std::uint64_t{0}, 7, {1, 3, 5, 7, 0, 2, 4, 6}};

/// What a byte in row 0 adds to its column: the first column of the circulant 2 2 3 4 5 3 5 7.
constexpr auto kColumn = column_table<std::uint64_t>({2, 7, 5, 3, 5, 4, 3, 2});

Matrix permuted(Matrix x, const Permutation& kind) {
  for (std::uint64_t round = 0; round < 10; ++round) {
    for (std::size_t c = 0; c < 8; ++c) {
      x[c] ^= kind.inverted ^ (16 * c ^ round) << 8 * kind.constant_row;
    }
    Matrix next{};
    for (int row = 0; row < 8; ++row) {
      for (int c = 0; c < 8; ++c) {
        next[c] ^= std::rotl(kColumn[x[(c + kind.shifts[row]) & 7] >> 8 * row & 0xFF], 8 * row);
      }
    }
    x = next;
  }
  return x;
}

Matrix sum(Matrix x, const Matrix& y) {
  for (std::size_t c = 0; c < x.size(); ++c) x[c] ^= y[c];
  return x;
}

}  // namespace

Digest groestl_256(Bytes message) {
  const std::size_t count = divide_up(message.size() + 9, sizeof(Matrix));
  const auto blocks = padded(message, count * sizeof(Matrix), count);
  Matrix chain{};
  chain.back() = __builtin_bswap64(256);
  for (std::size_t at = 0; at < blocks.size(); at += sizeof(Matrix)) {
    const auto block = read_at<Matrix>(blocks, at);
    chain = sum(chain, sum(permuted(sum(chain, block), kP), permuted(block, kQ)));
  }
  return read_at<Digest>(bytes_of(sum(chain, permuted(chain, kP))), 32);
}

}  // namespace limbsmith::cryptonight
