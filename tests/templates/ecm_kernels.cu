// ECM's kernels for the strategy rns on the emulator, against the same formulas on GMP's integers.

#include "kernels.cu"
// The kernels come first.
#include "checks.cuh"

namespace {

using checks::modulo;

struct PlainField {
  using Value = mpz_class;
  static constexpr int kInlinedProducts = 1;
  mpz_class n;

  static Value zero() { return 0; }
  static void set_word(Value& r, Word w) { r = w; }
  static void swap(Value& a, Value& b) { a.swap(b); }
  void add(Value& r, const Value& a, const Value& b) const { r = (a + b) % n; }
  void sub(Value& r, const Value& a, const Value& b) const { r = modulo(a - b, n); }
  void mul(Value& r, const Value& a, const Value& b) const { r = a * b % n; }
  void sqr(Value& r, const Value& a) const { mul(r, a, a); }
  void mul_word(Value& r, const Value& a, Word w) const {
    r = a * w;
    for (int bit = 0; bit < 32; ++bit) r = (r + r % 2 * n) / 2;
  }
};

struct PlainRow {
  mpz_class* cells;
  void load(mpz_class& r, ecm::Cell cell) const { r = cells[cell]; }
  void store(ecm::Cell cell, const mpz_class& a) const { cells[cell] = a; }
};

}  // namespace

int main() {
  using namespace checks;
  using namespace ecm;
  constexpr int kWords = sizeof(Field::Whole) / sizeof(Word);
  constexpr int kCurves = kThreads / 4;
  const PlainField plain{two_to(32 * kWords - 2) - 189};
  Modulus<kWords> m{};
  if (prepare(m, checks::to_number<kWords>(plain.n)) != Status::kOk) return 1;

  std::vector<Field::Stored> stored(kNamedCells * kCurves);
  std::vector<Field::Whole> numbers(kCurves);
  std::vector<std::array<mpz_class, kNamedCells>> expected(kCurves);
  const CellArray cells{reinterpret_cast<Word*>(stored.data()), kCurves};
  const int bytes = Rns<kWords>::shared_bytes(kThreads);
  std::vector<StoredTables::Vector> tables(bytes / 16);
  launch(make_tables, kThreads, bytes, m, TableArgs{tables[0].word});
  const auto run = [&](auto kernel, auto args) {
    launch(kernel, kThreads, bytes, tables.data(), args);
  };
  const auto read = [&](Cell cell) {
    run(ecm_leave, ConversionArgs{cells, cell, numbers[0].word});
    return numbers;
  };
  for (const Cell cell : {kU, kV}) {
    for (int i = 0; i < kCurves; ++i) {
      numbers[i] = checks::to_number<kWords>(expected[i][cell] = patterned(kWords) % plain.n);
    }
    run(ecm_enter, ConversionArgs{cells, cell, numbers[0].word});
  }

  const Word scalar = 0b1011001;
  std::vector<Word> sigmas;
  for (int i = 0; i < kCurves; ++i) sigmas.push_back(~0U - i * 0x7654321);
  // The first has no partner, the next two are a pair, and the last is left over.
  const Product products[] = {{kProduct, {kU, kV, 1}, {kU, kV, -1}},
                              {kW, {kU}, {kV, kProduct, 1}},
                              {kU, {kU}, {kProduct}},
                              {kV, {kV}, {kV}}};
  const Pair pairs[] = {{kU, kV}, {kU, kW}, {kV, kW}};
  run(ecm_ladder, LadderArgs{cells, {&scalar, 7, 3, true}, sigmas.data()});
  run(ecm_ladder, LadderArgs{cells, {&scalar, 3, 0, false}, sigmas.data()});
  run(ecm_compute, ProgramArgs<Product>{cells, products, 4});
  for (const std::size_t count : {3, 2})
    run(ecm_accumulate, ProgramArgs<Pair>{cells, pairs, count});

  const auto xs = read(kLowX), zs = read(kLowZ), results = read(kProduct);
  for (int i = 0; i < kCurves; ++i) {
    const CurveMachine machine(plain, PlainRow{expected[i].data()});
    machine.run_ladder({&scalar, 7, 0, true}, sigmas[i]);
    machine.compute(products, 4);
    for (const std::size_t count : {3, 2}) machine.accumulate<false>(pairs, count);
    const mpz_class cross = to_mpz(xs[i]) * expected[i][kLowZ] % plain.n;
    if (cross == 0) return 1;
    const Expected wanted[] = {{"the ladder", to_mpz(zs[i]) * expected[i][kLowX] % plain.n},
                               {"the products", expected[i][kProduct]}};
    expect({checks::to_number<kWords>(cross), results[i]}, wanted, {i});
  }
  std::printf("%ld", compared);
}
