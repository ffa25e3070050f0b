// Every operation on residues, for each kind of modulus, against GMP.

#pragma once

#include "checks.cuh"

namespace checks {

constexpr int kResidueResults = 25;

template <int Words>
struct ModularCase {
  Number<Words> n, a, b;
  Number<2> exponent;
  Number<Words> results[kResidueResults + 1];  // the last one holds flags
  Status status;
};

template <class Warp>
constexpr int kWordsOf = Warp::kLanes * sizeof(typename Warp::Slice) / sizeof(Word);
template <class Warp>
using CaseOf = ModularCase<kWordsOf<Warp>>;

template <class Slice, class M>
__device__ Residue<M> from_wide(const Slice& low, const Slice& high, const M& m) {
  if constexpr (M::Internal::Team::kLanes == 1) {
    constexpr int kWords = sizeof(Slice) / sizeof(Word);
    return Residue<M>::from_wide(resize<2 * kWords>(low) | resize<2 * kWords, -kWords>(high), m);
  } else {
    return Residue<M>::from_wide(low, high, m);
  }
}

template <class Warp, class M>
__device__ void evaluate(CaseOf<Warp>& item, const M& m) {
  const auto a = Warp::load(item.a), b = Warp::load(item.b);
  const Residue x(a, m), y(b, m);
  const Inverse<M> inverse = x.inverse();
  const auto exponent =
      static_cast<unsigned long long>(item.exponent.word[1]) << 32 | item.exponent.word[0];
  const auto signed_exponent = static_cast<long long>(exponent);
  using Montgomery = typename Residue<M>::Montgomery;
  Montgomery table[2];
  Residue<M> z = x;
  ((z += y) *= z) -= y;
  const auto [first, second] = products(x, y, x - y, z);
  Residue<M> doubled = x, sum = Residue<M>::zero(m);
#pragma unroll 1
  for (int i = 0; i < 40; ++i) sum -= (doubled += doubled).times_fraction(~0U);
  const Residue<M> others[] = {
      Residue<M>::from_montgomery(x.montgomery(), m),
      x + y,
      x - y,
      -x,
      x * y,
      x.square(),
      z,
      Residue<M>::one(m) + Residue<M>::zero(m),
      from_wide(a, b, m),
      x.pow(exponent),
      y.pow(item.exponent.word, 1, table, 1),
      inverse.value,
      Residue<M>({7}, m),
      Residue(signed_exponent, m),
      Residue(-(__int128{1} << 126) - 1, m),
      (3 * x - 1U) * -5 + (1 - y),
      select(item.exponent.word[0] % 2 == 1, x, y),
      y / select(inverse.exists, x, Residue(2, m)),
      first,
      second,
      doubled,
      sum,
  };
  const Montgomery values[] = {x.montgomery(), y.montgomery(), (x - y).montgomery()};
  Montgomery inverses[3];
  const bool all_units = batch_inverse(inverses, values, 3, m);
#pragma unroll 1
  for (int i = 0; i < kResidueResults; ++i) {
    const Residue<M> result = i < 22 ? others[i] : Residue<M>::from_montgomery(inverses[i - 22], m);
    Warp::store(item.results[i], result.value());
  }
  const Word flags = inverse.exists + 2 * all_units + 4 * x.is_zero() + 8 * (x == y) +
                     16 * (x != y) + 32 * (x == -1);
  if (Warp::rank() == 0) item.results[kResidueResults] = {flags};
}

template <class Warp, class Whole>
__global__ void evaluate_shared(const __grid_constant__ Whole whole, CaseOf<Warp>* items) {
  evaluate<Warp>(items[thread_index() / Warp::kLanes], Warp::bind(whole, shared_memory()));
}

/// Where the modulus is refused, the one before it serves: 3.
template <class Warp, class M>
__global__ void evaluate_own(CaseOf<Warp>* items) {
  CaseOf<Warp>& item = items[thread_index() / Warp::kLanes];
  M m{};
  if (Warp::prepare(m, Warp::load(Number<kWordsOf<Warp>>{3})) != Status::kOk) return;
  const Status status = Warp::prepare(m, Warp::load(item.n));
  if (Warp::rank() == 0) item.status = status;
  evaluate<Warp>(item, m);
}

inline mpz_class inverse_or_zero(const mpz_class& x, const mpz_class& n) {
  mpz_class inverse;
  return mpz_invert(inverse.get_mpz_t(), x.get_mpz_t(), n.get_mpz_t()) != 0 ? inverse : 0;
}

inline mpz_class power_mod(const mpz_class& x, const mpz_class& exponent, const mpz_class& n) {
  mpz_class power;
  mpz_powm(power.get_mpz_t(), x.get_mpz_t(), exponent.get_mpz_t(), n.get_mpz_t());
  return power;
}

template <int Words>
void expect_residues(const ModularCase<Words>& item, const mpz_class& n) {
  const mpz_class a = to_mpz(item.a), b = to_mpz(item.b), exponent = to_mpz(item.exponent);
  const bool equal = (a - b) % n == 0;
  const bool all_units = gcd(a * b * (a - b), n) == 1;
  const Expected expected[] = {
      {"a residue's value", a % n},
      {"+", (a + b) % n},
      {"-", modulo(a - b, n)},
      {"negation", modulo(-a, n)},
      {"*", a * b % n},
      {"square", a * a % n},
      {"the assignments", modulo((a + b) * (a + b) - b, n)},
      {"one and zero", 1 % n},
      {"from_wide", (a + b * two_to(32 * Words)) % n},
      {"pow", power_mod(a, exponent, n)},
      {"pow with a table", power_mod(b, item.exponent.word[0], n)},
      {"inverse", inverse_or_zero(a, n)},
      {"a constant in braces", 7 % n},
      {"a signed integer", modulo(exponent - (exponent >> 63 << 64), n)},
      {"a wide negative integer", modulo(-two_to(126) - 1, n)},
      {"integer operands", modulo(-15 * a + 6 - b, n)},
      {"select", (exponent % 2 == 1 ? a : b) % n},
      {"/", b * inverse_or_zero(gcd(a, n) == 1 ? a : 2, n) % n},
      {"the first of two products", a * b % n},
      {"the second of two products", modulo((a - b) * ((a + b) * (a + b) - b), n)},
      {"a chain of doublings", a * two_to(40) % n},
      {"a long sum of fractions",
       modulo(-a * (two_to(41) - 2) * (two_to(32) - 1) * inverse_or_zero(two_to(32), n), n)},
      {"batch_inverse's first", inverse_or_zero(a, n)},
      {"batch_inverse's second", inverse_or_zero(b, n)},
      {"batch_inverse's third", inverse_or_zero(a - b, n)},
      {"the flags", (gcd(a, n) == 1) + 2 * all_units + 4 * (a % n == 0) + (equal ? 8 : 16) +
                        32 * ((a + 1) % n == 0)},
  };
  expect(item.results, expected, {n, a, b, exponent});
}

/// Below `top`, from the primes just below 2^30 that the strategy rns would otherwise take.
inline mpz_class product_of_base_primes(const mpz_class& top) {
  mpz_class product = 1;
  for (mpz_class p = two_to(30) - 1; product * p < top; p -= 2) {
    if (mpz_probab_prime_p(p.get_mpz_t(), 20) != 0) product *= p;
  }
  return product;
}

/// Odd and below 2^bits. The first is a small prime, so that whole warps have nothing but units.
inline mpz_class edge_modulus(int index, int bits) {
  const mpz_class top = two_to(bits);
  const mpz_class moduli[] = {
      1000003, top - 1, product_of_base_primes(top), top - 189, top / 2 + 1, (top >> 32) + 1, 1};
  return index < 7 ? mpz_class(moduli[index] | 1)
                   : mpz_class(patterned((bits + 31) / 32) % top | 1);
}

template <int Words>
ModularCase<Words> modular_case(int index, const mpz_class& n) {
  const mpz_class x = patterned(Words), y = patterned(Words);
  const mpz_class pairs[][2] = {
      {x, y}, {n - 1, n - 1}, {n, -1}, {0, y % n}, {x % n, x}, {n + 1, 3}, {y % n, x % n},
  };
  const auto& [a, b] = pairs[index % 7];
  const mpz_class exponent = index % 5 == 4 ? mpz_class(index % 2) : patterned(2);
  return {to_number<Words>(n), to_number<Words>(a), to_number<Words>(b), to_number<2>(exponent)};
}

template <class Warp, class Whole>
void check_bound(const Whole& whole) {
  constexpr int kCount = kThreads / Warp::kLanes;
  const mpz_class n = to_mpz(whole.n);
  const auto items = allocate<CaseOf<Warp>>(kCount);
  static int first = 0;  // so that a few wide numbers at a time still meet every kind of case
  for (int i = 0; i < kCount; ++i) items[i] = modular_case<kWordsOf<Warp>>(first++, n);
  launch(evaluate_shared<Warp, Whole>, kThreads, Warp::shared_bytes(kThreads), whole, items.get());
  for (int i = 0; i < kCount; ++i) expect_residues(items[i], n);
}

/// What only a fixed modulus allows: arrays of residues, and calls that name no modulus.
template <class Fixed>
__global__ void invert_in_arrays(Residue<Fixed>* xs, typename Residue<Fixed>::Slice* results) {
  using Element = Residue<Fixed>;
  __shared__ Staging<Element, kThreads> staging;
  const Word i = thread_index();
  staging.store(xs, i, kThreads, Element(typename Element::Slice{i}));
  const Element values[] = {staging.load(xs, i, kThreads), Element{} - Element::one()};
  Element inverses[2];
  batch_inverse(inverses, values, 2);
  results[i] = (inverses[0] * inverses[1]).value();
}

template <class Fixed>
void check_fixed() {
  constexpr int kWords = sizeof(Residue<Fixed>) / sizeof(Word);
  check_bound<Cios<kWords>>(Fixed{});
  const auto results = allocate<Number<kWords>>(kThreads);
  const auto xs = allocate<Residue<Fixed>>(kThreads);
  launch(invert_in_arrays<Fixed>, kThreads, 0, xs.get(), results.get());
  for (int i = 0; i < kThreads; ++i) {
    const Expected expected[] = {{"arrays of residues", inverse_or_zero(-i, to_mpz(Fixed{}.n))}};
    expect({results[i]}, expected, {i});
  }
}

template <class Warp, class Whole>
__global__ void double_each(const __grid_constant__ Whole whole, Number<kWordsOf<Warp>>* xs,
                            int count) {
  const auto& m = Warp::bind(whole, shared_memory());
  for (const auto item : Warp::items(count))
    item.store(xs, (Residue(item.load(xs), m) * 2).value());
}

/// Counts that fill no warp, and that need several turns of the two blocks.
template <class Warp, class Whole>
void check_items(const Whole& whole) {
  constexpr int kWords = kWordsOf<Warp>;
  for (const int count : {0, 1, 5 * kThreads / Warp::kLanes + 1}) {
    const auto xs = allocate<Number<kWords>>(count + 1);
    for (int i = 0; i <= count; ++i) xs[i] = to_number<kWords>(mpz_class(i + 1));
    launch(double_each<Warp, Whole>, 2 * kThreads, Warp::shared_bytes(kThreads), whole, xs.get(),
           count);
    for (int i = 0; i <= count; ++i) {
      const Expected expected[] = {{"items", (i + 1) * (i < count ? 2 : 1)}};
      expect({xs[i]}, expected, {i, count});
    }
  }
}

template <class Warp, template <int> class Form>
void check_shared(int moduli) {
  constexpr int kWords = kWordsOf<Warp>;
  for (int i = 0; i < moduli; ++i) {
    Form<kWords> whole{};
    const mpz_class n = edge_modulus(i, 32 * kWords - 2 * Form<kWords>::Internal::kLazy);
    if (prepare(whole, to_number<kWords>(n)) != Status::kOk) std::exit(1);
    check_bound<Warp>(whole);
    if (i == 0) check_items<Warp>(whole);
  }
}

template <class Warp, class M>
void check_own(int blocks) {
  constexpr int kWords = kWordsOf<Warp>;
  const int count = blocks * kThreads / Warp::kLanes;
  const int bits = 32 * kWords - 2 * M::Internal::kLazy;
  const auto items = allocate<CaseOf<Warp>>(count);
  for (int i = 0; i < count; ++i) {
    const mpz_class n = edge_modulus(i, i % 8 == 1 ? 32 * kWords : bits) - (i % 8 == 7);
    items[i] = modular_case<kWords>(i, n == 0 ? 2 : n);
  }
  launch(evaluate_own<Warp, M>, count * Warp::kLanes, 0, items.get());
  for (int i = 0; i < count; ++i) {
    const mpz_class n = to_mpz(items[i].n);
    const Status status = n % 2 == 0          ? Status::kEvenModulus
                          : n >= two_to(bits) ? Status::kNoSpareBits
                                              : Status::kOk;
    const Expected expected[] = {{"prepare", static_cast<int>(status)}};
    expect({Number<1>{static_cast<Word>(items[i].status)}}, expected, {n});
    expect_residues(items[i], status == Status::kOk ? n : 3);
  }
}

}  // namespace checks
