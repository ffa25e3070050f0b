#include "ecm/stages/scalar.hpp"

#include <algorithm>

#include "numbers/primes.hpp"

namespace limbsmith::ecm {
namespace {

/// Multiplies many small factors in a balanced tree, of which only the open edge is in memory.
class ProductTree {
 public:
  explicit ProductTree(const std::function<void()>& pause) : pause_(pause) {}

  void multiply(std::uint64_t factor) {
    constexpr long kLeafBits = 4096;
    parts_.back() *= static_cast<long>(factor);
    if (NTL::NumBits(parts_.back()) < kLeafBits) return;
    for (std::uint64_t leaves = ++leaves_; leaves % 2 == 0; leaves /= 2) merge();
    parts_.emplace_back(1);
  }

  const Integer& result() {
    while (parts_.size() > 1) merge();
    return parts_.front();
  }

 private:
  void merge() {
    pause_();
    parts_.end()[-2] *= parts_.back();
    parts_.pop_back();
  }

  const std::function<void()>& pause_;
  std::vector<Integer> parts_{Integer(1)};
  std::uint64_t leaves_ = 0;
};

}  // namespace

Scalar::Scalar(const Integer& value)
    : bits(NTL::NumBits(value)), words(words_for(NTL::NumBits(value))) {
  to_words(words, value);
}

std::uint64_t end_of_piece(std::uint64_t done, std::uint64_t b1) {
  // Only the first piece can take the fast ladder, so it is long if that speeds up the whole.
  constexpr std::uint64_t kLongPiece = 1 << 29;
  constexpr std::uint64_t kShortPiece = 1 << 24;
  return std::min(b1, done + (done == 0 && b1 <= 4 * kLongPiece ? kLongPiece : kShortPiece));
}

const Scalar& ScalarPieces::between(std::uint64_t done, std::uint64_t end,
                                    const std::function<void()>& pause) {
  if (done == done_ && end == end_) return piece_;
  ProductTree tree(pause);
  for (PrimesAbove primes(0); *primes <= end / *primes; ++primes) {
    for (std::uint64_t power = *primes; power <= end / *primes;) {
      power *= *primes;
      if (power > done) tree.multiply(*primes);
    }
  }
  for (PrimesAbove primes(done); *primes <= end; ++primes) tree.multiply(*primes);
  piece_ = Scalar(tree.result());
  done_ = done;
  end_ = end;
  return piece_;
}

}  // namespace limbsmith::ecm
