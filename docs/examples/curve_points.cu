// Finds the points of secp256k1, y^2 = x^3 + 7, for each x below a million.

#include <cstdio>
#include <memory>

#include "secp256k1.cuh"  // limbsmith emit --modulus 2^256-2^32-977 --name Secp256k1

using limbsmith::Number;
using Element = limbsmith::Residue<limbsmith::Secp256k1>;

// ys[x] is a root of x^3 + 7, or zero if there is none.
__global__ void find_points(Number<8>* ys, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const Element x(i);
  const Element side = x.square() * x + 7;
  const Element y = side.pow((x.modulus().n >> 2) + 1);
  ys[i] = y.square() == side ? y.value() : Number<8>{};
}

int main() {
  constexpr unsigned kCount = 1'000'000;
  Number<8>* ys = nullptr;
  if (cudaMallocManaged(&ys, kCount * sizeof *ys) != cudaSuccess) return 1;
  const std::unique_ptr<void, decltype(&cudaFree)> owner(ys, cudaFree);
  find_points<<<(kCount + 255) / 256, 256>>>(ys, kCount);
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) return 1;
  std::printf("x = 1, y = 0x");
  for (int i = 7; i >= 0; --i) std::printf("%08x", ys[1].word[i]);
  std::printf("\n");
}
