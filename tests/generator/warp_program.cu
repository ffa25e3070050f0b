// A user's program: three strategies beside the one-thread routines of the same width, on a batch
// that is no multiple of 32. Each raises i to the fifth power; it prints the sums of the powers.

#include <cstdio>

#include "cios.cuh"
#include "split.cuh"
#include "tensor.cuh"
#include "toeplitz.cuh"

using namespace limbsmith;

constexpr int kWords = 32;
constexpr int kCount = 45;
constexpr int kThreads = 64;

template <class Warp>
__global__ void fifth_powers(const __grid_constant__ Modulus<kWords> whole, Number<kWords>* xs) {
  extern __shared__ uint4 shared[];
  const auto m = Warp::bind(whole, shared);
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) / Warp::kLanes;
  typename Warp::Slice x{}, power;
  if (i < kCount) x = Warp::load(xs[i]);
  to_mont(x, x, m);
  mont_sqr(power, x, m);
  mont_sqr(power, power, m);
  mont_mul(x, x, power, m);
  from_mont(x, x, m);
  if (i < kCount) Warp::store(xs[i], x);
}

template <class Warp>
bool print_sum(const Modulus<kWords>& m, Number<kWords>* xs) {
  for (Word i = 0; i < kCount; ++i) xs[i] = {{i}};
  const int blocks = (kCount * Warp::kLanes + kThreads - 1) / kThreads;
  fifth_powers<Warp><<<blocks, kThreads, Warp::shared_bytes(kThreads)>>>(m, xs);
  if (cudaDeviceSynchronize() != cudaSuccess) return false;
  unsigned long long sum = 0;
  for (int i = 0; i < kCount; ++i) {
    for (const Word word : xs[i].word) sum += word;
  }
  return std::printf("%llu\n", sum) > 0;
}

int main() {
  Number<kWords> n;
  for (int i = 0; i < kWords; ++i) n.word[i] = 0x9E3779B9U * (2 * i + 1);
  Modulus<kWords> m;
  Number<kWords>* xs = nullptr;
  if (prepare(m, n) != Status::kOk) return 1;
  if (cudaMallocManaged(&xs, kCount * sizeof *xs) != cudaSuccess) return 1;
  const bool ran = print_sum<Tensor<kWords>>(m, xs) && print_sum<Split<kWords, 8>>(m, xs) &&
                   print_sum<Toeplitz<kWords, 4>>(m, xs);
  return cudaFree(xs) != cudaSuccess || !ran;
}
