// Kernels with one mistake each, which must stop with a message. The argument names the one to run.

#include <cstdio>
#include <map>
#include <string>

#include "warp.cuh"
// The header comes first.
#include "checks.cuh"

using namespace checks;
using Whole = Number<WORDS>;

enum Mistake {
  kNone,
  kReturnBeforeBind,
  kReturnAfterBind,
  kWarpReturnsBeforeBind,
  kBranch,
  kWarpBranches,
  kBranchesOfEqualWork,
  kLoopOnData,
  kNoSharedMemory,
  kShortArray,
  kNegativeExponent,
  kDivisionByZero,
};

template <Mistake Made>
__global__ void work(const __grid_constant__ Modulus<WORDS> whole, Whole* xs) {
  const int i = thread_index() / Warp::kLanes;
  if (Made == kReturnBeforeBind && i >= 3) return;
  if (Made == kWarpReturnsBeforeBind && thread_index() >= 32) return;
  __shared__ uint4 short_array[1];
  const auto& m = Made == kNoSharedMemory ? Warp::bind(whole, nullptr)
                  : Made == kShortArray   ? Warp::bind(whole, short_array)
                                          : Warp::bind(whole, shared_memory());
  if (Made == kReturnAfterBind && i >= 3) return;
  Residue x(Warp::load(xs[i]), m);
  const bool is_odd = xs[i].word[0] % 2 == 1;
  if (Made == kBranch && is_odd) x *= x;
  if (Made == kWarpBranches && thread_index() < 32) x *= x;
  if (Made == kBranchesOfEqualWork) x = is_odd ? x * x * x : x.square() + x.square();
  for (Word left = xs[i].word[0]; Made == kLoopOnData && left > 0; --left) x = x.square();
  if (Made == kNegativeExponent) x = x.pow(-1LL);
  if (Made == kDivisionByZero) x = 1 / x;
  Warp::store(xs[i], x.value());
}

int main(int /*count*/, char** arguments) {
  const std::string name = arguments[1];
  const std::map<std::string, decltype(&work<kNone>)> kernels{
      {"return before bind", work<kReturnBeforeBind>},
      {"return after bind", work<kReturnAfterBind>},
      {"warp returns before bind", work<kWarpReturnsBeforeBind>},
      {"branch", work<kBranch>},
      {"warp branches", work<kWarpBranches>},
      {"branches of equal work", work<kBranchesOfEqualWork>},
      {"loop on data", work<kLoopOnData>},
      {"no shared memory", work<kNoSharedMemory>},
      {"short array", work<kShortArray>},
      {"negative exponent", work<kNegativeExponent>},
      {"division by zero", work<kDivisionByZero>},
  };
  Modulus<WORDS> m{};
  if (name != "unprepared" && prepare(m, Whole{1000003}) != Status::kOk) return 1;
  const auto xs = allocate<Whole>(kThreads);
  for (Word i = 0; i < kThreads; ++i) xs[i] = {i};
  const int needed = Warp::shared_bytes(kThreads);
  const int bytes = name == "short launch" && needed > 0 ? needed - 16 : needed;
  launch(kernels.count(name) > 0 ? kernels.at(name) : work<kNone>, kThreads, bytes, m, xs.get());
  std::puts("ran");
}
