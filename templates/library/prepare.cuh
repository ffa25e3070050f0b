// From n to a modulus that one thread holds.

namespace limbsmith {
namespace internal {

// -1/n mod 2^32, from an odd n's lowest word.
__host__ __device__ inline Word montgomery_factor(Word low) {
  Word inverse = low;  // right in three bits; each Newton step doubles that
  for (int step = 0; step < 4; ++step) inverse *= 2 - low * inverse;
  return 0 - inverse;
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
  m = {n, power >> divider.shift(), internal::montgomery_factor(n.word[0])};
  return Status::kOk;
}

template <int Words>
[[nodiscard]] __host__ __device__ Status prepare(LazyModulus<Words>& m, const Number<Words>& n) {
  Modulus<Words> reduced;
  if (const Status status = prepare(reduced, n); status != Status::kOk) return status;
  if (n.word[Words - 1] >> 30 != 0) return Status::kNoSpareBits;
  m = {reduced.n, reduced.r_squared, reduced.n << 1, reduced.factor};
  return Status::kOk;
}

// What Tensor, Split and Toeplitz offer, for a kernel that is written for any strategy.
template <int Words>
struct Cios {
  static constexpr int kLanes = 1;
  using Slice = Number<Words>;
  using Modulus = limbsmith::Modulus<Words>;
  using LazyModulus = limbsmith::LazyModulus<Words>;

  __host__ __device__ static constexpr int shared_bytes(int /*threads*/) { return 0; }
  __device__ static int rank() { return 0; }
  __device__ static bool any(bool condition) { return condition; }
  __device__ static Slice load(const Slice& whole) { return whole; }
  __device__ static void store(Slice& whole, const Slice& x) { whole = x; }

  template <class Prepared>
  __device__ static const Prepared& bind(const Prepared& m, void* /*shared*/) {
    return m;
  }
  template <class Prepared>
  static void bind(const Prepared&& temporary, void* shared) = delete;

  template <class Prepared>
  [[nodiscard]] __device__ static Status prepare(Prepared& m, const Slice& n) {
    return limbsmith::prepare(m, n);
  }
};

}  // namespace limbsmith
