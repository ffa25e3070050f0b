#pragma once

// What a header needs to compile as plain C++, under nvcc and under NVRTC.

#ifdef __CUDACC_RTC__  // which has no standard headers
namespace std {
using int32_t = int;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using size_t = decltype(sizeof 0);
}  // namespace std
#else
#include <cstddef>
#include <cstdint>
#endif

#ifdef __CUDACC__
#define LIMBSMITH_FORMULA __device__ __forceinline__
#define LIMBSMITH_PRAGMA(text) _Pragma(#text)
/// Unrolls the next loop, of `count` rounds, or keeps it rolled.
#define LIMBSMITH_UNROLL_IF(condition, count) LIMBSMITH_PRAGMA(unroll((condition) ? (count) : 1))
#else
#define LIMBSMITH_FORMULA inline
#define LIMBSMITH_UNROLL_IF(condition, count)
#endif

namespace limbsmith {

/// A field in which two products together cost little more than one. mul_both(r, a) multiplies
/// each of two values by another.
template <class Field>
concept MultipliesInPairs = requires {
  &Field::mul_both;
};

/// Names a CUDA kernel whose last parameter is an Args. If it has a field, the field's parameters
/// come before that.
template <class Args>
struct EntryPoint {
  const char* name;
};

}  // namespace limbsmith
