// Kernels whose local memory is known, since nvcc may merge local arrays wrongly. See power.cuh.

#include "3.cuh"
#include "integer_checks.cuh"

using namespace limbsmith;

extern "C" __global__ void without_arrays(const __grid_constant__ Modulus<3> m, Number<3>* xs,
                                          Number<40>* wide, checks::IntegerCase<3>* item) {
  checks::evaluate(*item);
  batch_inverse(xs + 3, xs, static_cast<int>(xs[9].word[0]), m);
  wide[0] = mul_high(wide[1], wide[2]);  // a width with no generated product
}

extern "C" __global__ void with_an_array_after_a_power(const __grid_constant__ Modulus<3> m,
                                                       Number<3>* xs, int count) {
  Number<3> inverses[4];
  xs[0] = Residue(xs[0], m).pow(xs[1].word[0]).montgomery();
  batch_inverse(inverses, xs, count, m);
  xs[0] = inverses[count / 2];
}
