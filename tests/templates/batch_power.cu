// The batch calls' power kernel on the emulator, with each exponent in three launches.

#include "kernels.cu"
// The kernels come first.
#include "checks.cuh"

int main() {
  using namespace checks;
  constexpr int kWords = sizeof(Whole) / sizeof(Word);
  constexpr int kCount = kThreads / Warp::kLanes * VALUES;
  using Stored = Residue<Warp::Modulus>::Montgomery;
  constexpr int kWindow = 3;
  constexpr int kExponentWords = 2 * kWindow + 1;
  const mpz_class n = two_to(32 * kWords) - 189;
  Modulus<kWords> m{};
  if (prepare(m, checks::to_number<kWords>(n)) != Status::kOk) return 1;

  std::vector<Whole> xs;
  std::vector<Number<kExponentWords>> ys;
  for (int i = 0; i < kCount; ++i) {
    xs.push_back(checks::to_number<kWords>(patterned(kWords) % n));
    ys.push_back(checks::to_number<kExponentWords>(patterned(1 + i % kExponentWords)));
  }
  std::vector<Whole> powers = xs;
  std::vector<Stored> unfinished(kThreads * VALUES);
  std::vector<Stored> tables(kThreads * VALUES * ((1 << kWindow) + 1));
  const int bytes = Warp::shared_bytes(kThreads);
#ifdef LIMBSMITH_RNS
  std::vector<StoredTables::Vector> stored(bytes / 16);
  launch(make_tables, kThreads, bytes, m, TableArgs{stored[0].word});
  const auto* const modulus = stored.data();
#else
  const auto& modulus = m;
#endif
  for (const int first : {2 * kWindow, kWindow, 0}) {
    launch(batch_power, kThreads, bytes, modulus,
           batch::Args{powers[0].word, kCount, &ys[0].word[first],
                       std::min(kWindow, kExponentWords - first), kExponentWords, tables[0].word,
                       kWindow, unfinished[0].word, first == 2 * kWindow, first == 0});
  }
  for (int i = 0; i < kCount; ++i) {
    const mpz_class x = to_mpz(xs[i]), y = to_mpz(ys[i]);
    Expected expected[] = {{"a power in three launches", 0}};
    mpz_powm(expected[0].value.get_mpz_t(), x.get_mpz_t(), y.get_mpz_t(), n.get_mpz_t());
    expect({powers[i]}, expected, {x, y});
  }
  std::printf("%ld", compared);
}
