// From n to a modulus that one thread holds.

namespace limbsmith {
namespace internal {

// -1/n mod 2^32, from an odd n's lowest word.
__host__ __device__ inline Word montgomery_factor(Word low) {
  Word inverse = low;  // right in three bits; each Newton step doubles that
  for (int step = 0; step < 4; ++step) inverse *= 2 - low * inverse;
  return 0 - inverse;
}

template <int Words>
__host__ __device__ bool is_prepared(const Number<Words>& n, Word factor) {
  return n.word[0] * factor == ~0U;
}
// Only the first lane has n's lowest word.
template <int Words, int Lanes>
__host__ __device__ bool is_prepared(const LaneSlice<Words, Lanes>& /*n*/, Word factor) {
  return factor % 2 == 1;
}

template <class M>
__device__ __forceinline__ void require_prepared([[maybe_unused]] const M& m) {
  if constexpr (!M::Internal::kFixed) {
    require(is_prepared(m.n, m.factor),
            "the modulus is not ready: call prepare(), and check its status");
  }
}

}  // namespace internal

// Derives m from n, on the host or the device. Unless the status is kOk, m is unchanged.
template <int Words>
[[nodiscard]] __host__ __device__ Status prepare(Modulus<Words>& m, const Number<Words>& n) {
  if (n.word[0] % 2 == 0) return Status::kEvenModulus;
  const internal::Divider<Words> divider(n);
  Number<Words> power = Number<Words>{n == 1 ? 0U : 1U} << divider.shift();
  LIMBSMITH_ROLLED
  for (int i = 0; i < 2 * Words; ++i) divider.step(power, 0);
  m = {internal::FromParts{}, n, power >> divider.shift(), internal::montgomery_factor(n.word[0])};
  return Status::kOk;
}

template <int Words>
[[nodiscard]] __host__ __device__ Status prepare(LazyModulus<Words>& m, const Number<Words>& n) {
  Modulus<Words> reduced;
  if (const Status status = prepare(reduced, n); status != Status::kOk) return status;
  if (n.word[Words - 1] >> 30 != 0) return Status::kNoSpareBits;
  m = {internal::FromParts{}, reduced, reduced.n << 1};
  return Status::kOk;
}

}  // namespace limbsmith
