#pragma once

// What a formula header needs to compile both as plain C++ and inside a kernel.

#ifdef __CUDACC__
#define LIMBSMITH_FORMULA __device__ __forceinline__
#define LIMBSMITH_PRAGMA(text) _Pragma(#text)
/// Unrolls the next loop, of `count` rounds, or keeps it rolled.
#define LIMBSMITH_UNROLL_IF(condition, count) LIMBSMITH_PRAGMA(unroll((condition) ? (count) : 1))
#else
#define LIMBSMITH_FORMULA inline
#define LIMBSMITH_UNROLL_IF(condition, count)
#endif
