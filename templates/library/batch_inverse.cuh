// Many inverses for the price of one, by Montgomery's trick.

namespace limbsmith {

// One thread's `count` inverses, for one inversion and three products each. Both arrays hold what
// montgomery() gives, and must not overlap. A value that is no unit gets zero, and unless it is
// zero, makes each inverse cost an inversion. Returns whether all were units. In a warp that keeps
// in step, all must give the same count.
template <class M>
__device__ bool batch_inverse(typename Residue<M>::Montgomery* inverses,
                              const typename Residue<M>::Montgomery* values, int count,
                              const M& m) {
  const auto residue = [&](const auto& x) { return Residue<M>::from_montgomery(x, m); };
  const auto one = Residue<M>::one(m);
  Residue<M> product = one;
  bool any_zero = false;
  for (int i = 0; i < count; ++i) {
    const Residue<M> x = residue(values[i]);
    const bool is_zero = x.is_zero();
    inverses[i] = select(is_zero, x, product).montgomery();
    product *= select(is_zero, one, x);
    any_zero = any_zero || is_zero;
  }
  Inverse<M> rest = product.inverse();
  if (M::Internal::Team::any_in_step(!rest.exists)) {  // a value shares a divisor with n
    for (int i = 0; i < count; ++i) inverses[i] = residue(values[i]).inverse().value.montgomery();
  } else {
    for (int i = count - 1; i >= 0; --i) {
      const Residue<M> x = residue(values[i]);
      inverses[i] = (residue(inverses[i]) * rest.value).montgomery();
      rest.value *= select(x.is_zero(), one, x);
    }
  }
  return one.is_zero() || (rest.exists && !any_zero);
}

// The same for residues of a fixed modulus, which are nothing but their words.
template <class M>
__device__ bool batch_inverse(Residue<M>* inverses, const Residue<M>* values, int count) {
  static_assert(M::Internal::kFixed, "keep montgomery() in the arrays, and pass the modulus");
  using Slice = typename Residue<M>::Slice;
  return batch_inverse(reinterpret_cast<Slice*>(inverses), reinterpret_cast<const Slice*>(values),
                       count, M{});
}

}  // namespace limbsmith
