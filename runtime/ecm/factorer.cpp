#include "ecm/factorer.hpp"

#include <algorithm>
#include <cmath>

#include "ecm/stage1.hpp"
#include "numbers/factors.hpp"
#include "support/error.hpp"

namespace limbsmith::ecm {
namespace {

constexpr std::uint64_t kTrialDivisionLimit = 1 << 16;
constexpr std::uint64_t kFirstB1 = 125;

/// B1 doubles each round. About this many curves balance that growth for stage 1 alone.
std::uint64_t curves_at(std::uint64_t b1) {
  return 1 + static_cast<std::uint64_t>(std::pow(static_cast<double>(b1), 0.75) / 4);
}

void sort(Factorisation& factorisation) {
  std::sort(factorisation.primes.begin(), factorisation.primes.end());
  std::sort(factorisation.composites.begin(), factorisation.composites.end());
}

}  // namespace

Factorisation Factorisation::of(const Split& split) {
  Factorisation result;
  const auto file = [&](const Integer& piece) {
    (is_probable_prime(piece) ? result.primes : result.composites).push_back(piece);
  };
  for (const Find& find : split.finds) {
    file(find.factor);
    if (find.sigma) result.finds.push_back(find);
  }
  if (split.cofactor > 1) file(split.cofactor);
  sort(result);
  return result;
}

/// Replaces the first open composite by its pieces as soon as a batch splits it.
class Factorer::Recorder final : public Stage1Listener {
 public:
  explicit Recorder(Factorer& factorer) : factorer_(factorer) {}

  void on_batch(const Batch& batch) override {
    if (batch.split.finds.empty()) return;
    const Composite old = factorer_.open_.front();
    factorer_.open_.erase(factorer_.open_.begin());
    for (const Find& find : batch.split.finds) {
      factorer_.finds_.push_back(find);
      factorer_.add(find.factor, old.multiplicity, kFirstB1);
    }
    factorer_.add(batch.split.cofactor, old.multiplicity, old.b1);
  }

 private:
  Factorer& factorer_;
};

Factorer::Factorer(const Integer& n, Processors& processors, Random& random)
    : n_(n), processors_(processors), random_(random) {
  if (n < 1) throw Error("only positive numbers have prime factors");
  Integer rest = n;
  primes_ = remove_small_primes(rest, kTrialDivisionLimit);
  if (rest > 1) add(rest, 1, kFirstB1);
}

void Factorer::step() {
  const Composite composite = open_.front();
  const Stage1Plan plan{.b1 = composite.b1,
                        .curves = curves_at(composite.b1),
                        .fill_gpu = true,
                        .stop_at_find = true};
  Recorder recorder(*this);
  Stage1Result outcome{{{}, composite.value}};
  Stage1(plan, processors_, random_).run(outcome, recorder);
  if (!outcome.split.finds.empty()) return;
  // A curve that finds every prime at once shows that B1 is too large to tell them apart.
  const std::uint64_t b1 = outcome.found_whole ? composite.b1 / 2 + 1 : composite.b1 * 2;
  open_.erase(open_.begin());
  add(composite.value, composite.multiplicity, std::min(b1, kLargestB1));
}

Factorisation Factorer::result() const {
  Factorisation result{primes_, {}, finds_};
  for (const Composite& composite : open_) {
    result.composites.insert(result.composites.end(), composite.multiplicity, composite.value);
  }
  sort(result);
  if (product(result.primes) * product(result.composites) != n_) {
    throw WrongResult("the factors do not multiply to {}", n_);
  }
  return result;
}

void Factorer::add(const Integer& value, long multiplicity, std::uint64_t b1) {
  const Power power = as_perfect_power(value);
  multiplicity *= power.exponent;
  if (is_probable_prime(power.base)) {
    primes_.insert(primes_.end(), multiplicity, power.base);
    return;
  }
  open_.insert(std::ranges::upper_bound(open_, b1, {}, &Composite::b1),
               {power.base, multiplicity, b1});
}

}  // namespace limbsmith::ecm
