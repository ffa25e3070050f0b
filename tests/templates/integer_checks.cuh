// Every operation on numbers, and the coalesced accesses, against GMP.

#pragma once

#include "checks.cuh"

namespace checks {

template <int Words>
struct IntegerCase {
  Number<Words> a, b, high;
  Word bits;
  Number<2 * Words> results[38];
};

template <int Words>
__host__ __device__ void evaluate(IntegerCase<Words>& item) {
  const Number<Words> a = item.a, b = item.b;
  const Word bits = item.bits;
  Number<2 * Words>* next = item.results;
  const auto put = [&](const auto& x) { *next++ = resize<2 * Words>(x); };
  const auto put_word = [&](int x) { put(Number<1>{static_cast<Word>(x)}); };
  const auto put_carried = [&](const Carried<Words>& x) {
    put(resize<Words + 1>(x.value) | Number<Words + 1>{x.carry} << 32 * Words);
  };
  put_carried(add_with_carry(a, b, bits % 2 != 0));
  put_carried(sub_with_borrow(a, b, bits % 2 != 0));
  put(a + b), put(a - b), put(-a), put(a + -5), put(a - 0x123456789ULL), put(a * 10U);
  put(a * b), put(mul_high(a, b)), put(mul_wide(a, b)), put(sqr_wide(a));
  put(a & b), put(a | ~b), put(a ^ b), put(a << bits), put(a >> bits);
  put(rotl(a, bits)), put(rotr(a, bits)), put(rotl(a, -static_cast<int>(bits)));
  put(a >> (1ULL << 32)), put(5 - a), put(a + (static_cast<__int128>(-3) * (1ULL << 63) * 4));
  put_word(extract_bits(a, bits, bits % 33));
  put_word(popcount(a)), put_word(countl_zero(a)), put_word(countr_zero(a));
  put_word(compare(a, b) + 1);
  put_word((a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a >= b) + 32 * (a > b));
  put(a / b), put(a % b);
  const auto wide = div_rem(resize<2 * Words>(a) | resize<2 * Words, -Words>(item.high), b);
  put(wide.quotient), put(wide.remainder);
  const auto by_word = div_rem(a, resize<1>(b));
  put(by_word.quotient), put(by_word.remainder);
  put(isqrt(a)), put(gcd(a, b));
  Number<Words> x = a;
  put(((((((((--++ ++x += b) *= 3) -= 7) <<= 2) ^= b) >>= 1) |= 8) &= -2) /= 5);
}

template <int Words>
__global__ void evaluate_integers(IntegerCase<Words>* items, int count) {
  if (thread_index() < count) evaluate(items[thread_index()]);
}

template <int Words>
void expect_integers(const IntegerCase<Words>& item) {
  constexpr int kBits = 32 * Words;
  const mpz_class a = to_mpz(item.a), b = to_mpz(item.b), r = two_to(kBits);
  const mpz_class wide = a + r * to_mpz(item.high), word = item.b.word[0];
  const Word bits = item.bits, turn = bits % kBits;
  const auto low = [&](const mpz_class& x) { return modulo(x, r); };
  const auto over = [](const mpz_class& x, const mpz_class& y, const mpz_class& range) {
    return y == 0 ? mpz_class(range - 1) : mpz_class(x / y);
  };
  const auto rest = [](const mpz_class& x, const mpz_class& y, const mpz_class& range) {
    return mpz_class(x % (y == 0 ? range : y));
  };
  const Expected expected[] = {
      {"add_with_carry", a + b + bits % 2},
      {"sub_with_borrow", modulo(a - b - bits % 2, 2 * r)},
      {"+", low(a + b)},
      {"-", low(a - b)},
      {"negation", low(-a)},
      {"+ of a negative int", low(a - 5)},
      {"- of a long", low(a - 0x123456789L)},
      {"* of a word", low(a * 10)},
      {"*", low(a * b)},
      {"mul_high", a * b / r},
      {"mul_wide", a * b},
      {"sqr_wide", a * a},
      {"&", a & b},
      {"| and ~", low(a | ~b)},
      {"^", a ^ b},
      {"<<", low(a << bits)},
      {">>", a >> bits},
      {"rotl", low(a << turn | a >> (kBits - turn))},
      {"rotr", low(a >> turn | a << (kBits - turn))},
      {"rotl by a negative count", low(a >> turn | a << (kBits - turn))},
      {">> by a long", 0},
      {"an int on the left", low(5 - a)},
      {"+ of 128 bits", low(a - 3 * two_to(65))},
      {"extract_bits", (a >> bits) % two_to(bits % 33)},
      {"popcount", mpz_popcount(a.get_mpz_t())},
      {"countl_zero", a == 0 ? kBits : kBits - mpz_sizeinbase(a.get_mpz_t(), 2)},
      {"countr_zero", a == 0 ? kBits : mpz_scan1(a.get_mpz_t(), 0)},
      {"compare", sgn(a - b) + 1},
      {"the relations", a < b    ? 1 + 2 + 8
                        : a == b ? 2 + 4 + 16
                                 : 8 + 16 + 32},
      {"/", over(a, b, r)},
      {"%", rest(a, b, r)},
      {"a wide quotient", over(wide, b, r * r)},
      {"a wide remainder", rest(wide, b, r)},
      {"a quotient by a word", over(a, word, r)},
      {"a remainder by a word", rest(a, word, two_to(32))},
      {"isqrt", sqrt(a)},
      {"gcd", gcd(a, b)},
      {"the assignments", (((low(((a + 1 + b) * 3 - 7) * 4) ^ b) >> 1 | 8) & -2) / 5},
  };
  expect(item.results, expected, {a, b, to_mpz(item.high), bits});
}

/// Pairs that are related as division, roots and divisors make difficult, among unrelated ones.
template <int Words>
IntegerCase<Words> integer_case(int index) {
  const mpz_class r = two_to(32 * Words), half = two_to(16 * Words);
  const mpz_class ends[] = {0, 1, r / 2, r - 1};
  const mpz_class x = patterned(Words), y = patterned(Words), z = patterned(Words) % half;
  const mpz_class pairs[][3] = {
      {x, y, z},
      {x, x, x - 1},
      {z * z, z, y},
      {z * z - 1, y, y - 1},
      {x % half * z, y % half * z, 0},
      {x * y - 1, y, (x * y - 1) / r},
      {ends[index % 4], ends[index / 4 % 4], ends[index % 3 + 1]},
  };
  const auto& [a, b, high] = pairs[index < 16 ? 6 : index % 6];
  const Word bits =
      index % 5 == 0 ? 32 * (random_word() % (Words + 2)) : random_word() % (33 * Words);
  return {to_number<Words>(a), to_number<Words>(b), to_number<Words>(high), bits, {}};
}

template <int Words>
__global__ void add_indices(Number<Words>* numbers, int count, Number<Words>* beyond) {
  __shared__ Staging<Number<Words>, kThreads> staging;
  const int i = thread_index();
  const Number<Words> x = staging.load(numbers, i, count);
  if (i == count) *beyond = x;
  staging.store(numbers, i, count, x + i);
}

template <int Words>
void check_staging() {
  constexpr int kCount = kThreads + 45;
  const auto numbers = allocate<Number<Words>>(kCount + 2);
  std::vector<mpz_class> before;
  for (int i = 0; i < kCount + 2; ++i) {
    numbers[i] = to_number<Words>(before.emplace_back(patterned(Words) | 1));
  }
  launch(add_indices<Words>, kCount, 0, numbers.get(), kCount, &numbers[kCount + 1]);
  for (int i = 0; i < kCount + 2; ++i) {
    const mpz_class sum = (before[i] + i) % two_to(32 * Words);
    const Expected expected[] = {{"Staging", i < kCount ? sum : i == kCount ? before[i] : 0}};
    expect({numbers[i]}, expected, {i});
  }
}

template <int Words>
void check_integers_on_host(int count) {
  for (int i = 0; i < count; ++i) {
    IntegerCase<Words> item = integer_case<Words>(i);
    evaluate(item);
    expect_integers(item);
  }
}

template <int Words>
void check_integers(int count) {
  const auto items = allocate<IntegerCase<Words>>(count);
  for (int i = 0; i < count; ++i) items[i] = integer_case<Words>(i);
  launch(evaluate_integers<Words>, count, 0, items.get(), count);
  for (int i = 0; i < count; ++i) expect_integers(items[i]);
  check_staging<Words>();
}

}  // namespace checks
