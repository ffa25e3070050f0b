// Residues modulo n, with ordinary operators.

namespace limbsmith {
namespace internal {

// How a residue knows its modulus: by its address, or, if it is fixed, by its type alone.
template <class M, bool Fixed = M::Internal::kFixed>
class ModulusLink {
 public:
  ModulusLink() = default;
  __device__ explicit ModulusLink(const M& m) : m_(&m) {}
  __device__ const M& modulus() const { return *m_; }

 private:
  const M* m_;
};

template <class M>
class ModulusLink<M, true> {
 public:
  ModulusLink() = default;
  __device__ explicit ModulusLink(const M& /*m*/) {}
  __device__ M modulus() const { return {}; }
};

}  // namespace internal

template <class M>
struct Inverse;

// M is a Modulus, a LazyModulus, what a strategy's bind() or prepare() gives, or a fixed modulus.
// The modulus must outlive its residues, and the operands of an operator must share it. If M's
// routines need a whole warp, so does everything here.
template <class M>
class Residue : internal::ModulusLink<M> {
  using Link = internal::ModulusLink<M>;
  using Ring = internal::Modular<M>;

 public:
  // A number, or one lane's slice of it.
  using Slice = typename M::Internal::Slice;

  // Only to be assigned to.
  Residue() = default;

  // Any x below R.
  __device__ Residue(const Slice& x, const M& m) : Link(m), x_(Ring::enter(x, m)) {}
  __device__ explicit Residue(const Slice& x) : Residue(x, M{}) {
    static_assert(M::Internal::kFixed, "name the modulus, unless it is fixed");
  }

  // low + high R, such as a wide product.
  __device__ static Residue from_wide(const Slice& low, const Slice& high, const M& m) {
    return Residue(low, m) + Residue(Ring::enter(high, m), m);
  }
  // Takes back what montgomery() gave. Neither costs a multiply.
  __device__ static Residue from_montgomery(const Slice& x, const M& m) { return {Link(m), x}; }
  __device__ const Slice& montgomery() const { return x_; }

  __device__ static Residue zero(const M& m) { return from_montgomery({}, m); }
  __device__ static Residue one(const M& m) {
    return from_montgomery(Ring::leave(m.r_squared, m), m);
  }

  // The number below n.
  __device__ Slice value() const { return Ring::leave(x_, modulus()); }
  using Link::modulus;

  __device__ Residue operator-() const { return with(Ring::sub({}, x_, modulus())); }
  __device__ Residue operator+(const Residue& b) const {
    return with(Ring::add(x_, b.x_, modulus()));
  }
  __device__ Residue operator-(const Residue& b) const {
    return with(Ring::sub(x_, b.x_, modulus()));
  }
  __device__ Residue operator*(const Residue& b) const {
    return with(Ring::mul(x_, b.x_, modulus()));
  }
  __device__ Residue square() const { return with(Ring::sqr(x_, modulus())); }

  __device__ Residue& operator+=(const Residue& b) { return *this = *this + b; }
  __device__ Residue& operator-=(const Residue& b) { return *this = *this - b; }
  __device__ Residue& operator*=(const Residue& b) { return *this = *this * b; }

  __device__ bool is_zero() const { return Ring::is_zero(x_, modulus()); }
  __device__ bool operator==(const Residue& b) const {
    return M::Internal::kLazy ? (*this - b).is_zero() : Ring::Holders::all(x_ == b.x_);
  }
  __device__ bool operator!=(const Residue& b) const { return !(*this == b); }

  // Every lane passes the whole exponent. 0^0 is 1.
  template <int Words>
  __device__ __forceinline__ Residue pow(const Number<Words>& exponent) const {
    constexpr int kWindow = Words == 1 ? 2 : Words <= 4 ? 3 : Words <= 16 ? 4 : 5;
    Slice table[1 << kWindow];
    return pow(exponent.word, Words, table, kWindow);
  }

  // The same, with this thread's own table of 2^window slices, for a window from 1 to 16. In a
  // warp that keeps in step, all must give the same `words` and `window`.
  __device__ __forceinline__ Residue pow(const Word* exponent, int words, Slice* table,
                                         int window) const {
    return with(internal::windowed_power(x_, exponent, words, table, window, modulus()));
  }

  __device__ __forceinline__ Inverse<M> inverse() const {
    const M& m = modulus();
    Slice quotient;
    const bool exists = internal::modular_quotient(quotient, m.r_squared, x_, m);
    return {with(quotient), exists};
  }

 private:
  __device__ Residue(const Link& link, const Slice& x) : Link(link), x_(x) {}
  __device__ Residue with(const Slice& x) const { return {static_cast<const Link&>(*this), x}; }

  Slice x_;
};

template <class M>
struct Inverse {
  Residue<M> value;  // zero if there is none
  bool exists;
};

// One thread's `count` inverses, for one inversion and three products each. A value that is no unit
// gets zero, and unless it is zero, makes each inverse cost an inversion. Returns whether all were
// units. The arrays must not overlap. In a warp that keeps in step, all must give the same count.
template <class M>
__device__ bool batch_inverse(Residue<M>* inverses, const Residue<M>* values, int count) {
  if (count <= 0) return true;
  const M& m = values[0].modulus();
  const auto one = Residue<M>::one(m);
  Residue<M> product = one;
  bool any_zero = false;
  for (int i = 0; i < count; ++i) {
    const bool is_zero = values[i].is_zero();
    inverses[i] = is_zero ? values[i] : product;
    product *= is_zero ? one : values[i];
    any_zero = any_zero || is_zero;
  }
  Inverse<M> rest = product.inverse();
  if (M::Internal::Team::any_in_step(!rest.exists)) {  // a value shares a divisor with n
    for (int i = 0; i < count; ++i) inverses[i] = values[i].inverse().value;
  } else {
    for (int i = count - 1; i >= 0; --i) {
      inverses[i] *= rest.value;
      rest.value *= values[i].is_zero() ? one : values[i];
    }
  }
  return one.is_zero() || (rest.exists && !any_zero);
}

}  // namespace limbsmith
