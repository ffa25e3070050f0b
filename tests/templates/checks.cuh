// What the checks of the library share. They compile with nvcc for a GPU, or for the emulator.

#pragma once

#include <gmpxx.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace checks {

using namespace limbsmith;

#ifdef LIMBSMITH_RNS
constexpr int kThreads = 128;
#else
constexpr int kThreads = 64;
#endif

#ifdef __CUDACC__
inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <class Item>
std::shared_ptr<Item[]> allocate(std::size_t count) {
  Item* items = nullptr;
  require(cudaMallocManaged(&items, count * sizeof(Item)));
  return {items, [](Item* address) { require(cudaFree(address)); }};
}

template <class Kernel, class... Arguments>
void launch(Kernel kernel, std::size_t threads, int shared_bytes, Arguments... arguments) {
  require(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  kernel<<<(threads + kThreads - 1) / kThreads, kThreads, shared_bytes>>>(arguments...);
  require(cudaGetLastError());
  require(cudaDeviceSynchronize());
}

__device__ inline void* shared_memory() {
  extern __shared__ uint4 memory[];
  return memory;
}
#else
template <class Item>
std::shared_ptr<Item[]> allocate(std::size_t count) {
  return std::make_unique<Item[]>(count);
}

template <class Kernel, class... Arguments>
void launch(Kernel kernel, std::size_t threads, int shared_bytes, Arguments... arguments) {
  emulator::launch((threads + kThreads - 1) / kThreads, kThreads, shared_bytes,
                   [&] { kernel(arguments...); });
}

inline void* shared_memory() { return emulator::shared_memory().data(); }
#endif

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

inline mpz_class two_to(int exponent) { return mpz_class(1) << exponent; }

inline mpz_class modulo(const mpz_class& x, const mpz_class& n) { return (x % n + n) % n; }

template <int Words>
Number<Words> to_number(const mpz_class& x) {
  Number<Words> number{};
  mpz_export(number.word, nullptr, -1, 4, 0, 0, modulo(x, two_to(32 * Words)).get_mpz_t());
  return number;
}

template <int Words>
mpz_class to_mpz(const Number<Words>& number) {
  mpz_class x;
  mpz_import(x.get_mpz_t(), Words, -1, 4, 0, 0, number.word);
  return x;
}

inline std::mt19937 random_word;

/// Up to `words` words, most of them of the kinds that stress carries.
inline mpz_class patterned(int words) {
  const Word edges[] = {0, 0, 1, 2, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFF};
  const int plain = random_word() % 4 == 0 ? 1 : 4;
  mpz_class x;
  for (int i = random_word() % 3 == 0 ? random_word() % words : 0; i < words; ++i) {
    x = x << 32 | (random_word() % plain == 0 ? random_word() : edges[random_word() % 9]);
  }
  return x;
}

struct Expected {
  const char* operation;
  mpz_class value;
};

inline long compared = 0;

/// Ends the program unless the results are as expected.
template <int Words, std::size_t Count>
void expect(const Number<Words> (&results)[Count], const Expected (&expected)[Count],
            const std::vector<mpz_class>& operands) {
  for (std::size_t i = 0; i < Count; ++i, ++compared) {
    const mpz_class actual = to_mpz(results[i]);
    if (actual == expected[i].value) continue;
    gmp_printf("%s gave %#Zx, not %#Zx, for", expected[i].operation, actual.get_mpz_t(),
               expected[i].value.get_mpz_t());
    for (const mpz_class& operand : operands) gmp_printf(" %#Zx", operand.get_mpz_t());
    std::exit(1);
  }
}

}  // namespace checks
