// A user's program: two widths, both forms, repeated and aliased calls, and prepare() on each side.
// It prints 3^5 * 2 mod n at each width, then what AES rounds give in both layouts; or with an
// argument, what prepare() gives on the host.

#include <cstdio>

#include "three.cuh"
#include "two.cuh"

using namespace limbsmith;

__global__ void compute(const __grid_constant__ Modulus<2> shared, Number<3> n, Number<2>* narrow,
                        Number<3>* wide) {
  Number<2> x{{3}};
  Number<2> power;
  to_mont(x, x, shared);
  mont_sqr(power, x, shared);
  mont_mul(power, power, power, shared);
  mont_mul(x, x, power, shared);
  mod_add(x, x, x, shared);
  from_mont(*narrow, x, shared);

  LazyModulus<3> own;
  if (prepare(own, n) != Status::kOk) return;
  Number<3> y{{3}};
  to_mont_lazy(y, y, own);
  const Number<3> base = y;
  for (int i = 0; i < 4; ++i) mont_mul_lazy(y, y, base, own);
  mod_add_lazy(y, y, y, own);
  from_mont_lazy(*wide, y, own);
}

// Zero becomes bytes of 63 and then of FB, so two rounds with these keys give bytes of 98.
__global__ void encrypt(AesBlock* results) {
  __shared__ CompactAesTables compact;
  __shared__ ReplicatedAesTables replicated;
  const AesKeys<2> keys{{{}, {{0x63636363, 0x63636363, 0x63636363, 0x63636363}}}};
  const auto tables = compact.load();
  AesBlock x{};
  for (const AesBlock& key : keys.round) aes_round_compact(x, x, key, tables);
  AesBlock y{};
  aes_2_rounds_replicated(y, y, keys, replicated.load());
  if (threadIdx.x == 2 && threadIdx.y == 6) {
    results[0] = x;
    results[1] = y;
  }
}

int main(int argc, char** /*argv*/) {
  Modulus<2> m{};
  if (prepare(m, {{0xFFFFFFC5, 0xFFFFFFFF}}) != Status::kOk) return 1;
  if (argc > 1) {
    LazyModulus<2> lazy{};
    std::printf("%u %u %u ", m.r_squared.word[0], m.r_squared.word[1], m.factor);
    std::printf("%d ", prepare(lazy, {{10, 0}}) == Status::kEvenModulus);
    std::printf("%d ", prepare(lazy, {{1, 0x40000000}}) == Status::kNoSpareBits);
    std::printf("%d ", prepare(lazy, {{0x80000001, 0x3FFFFFFF}}) == Status::kOk);
    std::printf("%u %u\n", lazy.twice.word[0], lazy.twice.word[1]);
    return 0;
  }
  struct Results {
    Number<2> narrow;
    Number<3> wide;
    AesBlock blocks[2];
  } results{};
  Results* on_device = nullptr;
  if (cudaMalloc(&on_device, sizeof results) != cudaSuccess) return 1;
  compute<<<1, 1>>>(m, {{0xFFFFFFFF, 5, 0x3FFFFFFF}}, &on_device->narrow, &on_device->wide);
  encrypt<<<1, dim3(5, 7)>>>(on_device->blocks);
  if (cudaMemcpy(&results, on_device, sizeof results, cudaMemcpyDefault) != cudaSuccess) return 1;
  std::printf("%u %u ", results.narrow.word[0], results.wide.word[0]);
  std::printf("%X %X\n", results.blocks[0].word[0], results.blocks[1].word[3]);
  return cudaFree(on_device) != cudaSuccess;
}
