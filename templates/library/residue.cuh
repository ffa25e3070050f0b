// Residues modulo n, with ordinary operators.

namespace limbsmith {
namespace internal {

// How a residue knows its modulus: by its address, or, if it is fixed, by its type alone.
template <class M, bool Fixed = M::Internal::kFixed>
class ModulusLink {
 public:
  __device__ ModulusLink(const M& m) : m_(&m) {}
  ModulusLink(const M&& temporary) = delete;
  __device__ const M& modulus() const { return *m_; }

 private:
  const M* m_;
};

template <class M>
class ModulusLink<M, true> {
 public:
  ModulusLink() = default;
  __device__ ModulusLink(const M& /*m*/) {}
  __device__ M modulus() const { return {}; }
};

}  // namespace internal

template <class M>
struct Inverse;

// M is a Modulus, a LazyModulus, what a strategy's bind() or prepare() gives, or a fixed modulus.
// The operands of an operator must share their modulus. If M's routines need a whole warp, so does
// everything here.
//
// Unless M is fixed, a residue holds its modulus's address. It then must not outlive the modulus
// or leave its thread, and has no default constructor; if M is fixed, `m` may be left out.
template <class M>
class Residue : internal::ModulusLink<M> {
  using Link = internal::ModulusLink<M>;
  using Ring = internal::Modular<M>;

 public:
  // A number, or one lane's slice of it.
  using Slice = typename M::Internal::Slice;

  Residue() = default;

  // Any x below R.
  __device__ explicit Residue(const Slice& x, Link m = {})
      : Link(m), x_(Ring::enter(x, m.modulus())) {}

  // low + high R, such as a wide product.
  __device__ static Residue from_wide(const Slice& low, const Slice& high, Link m = {}) {
    return Residue(low, m) + Residue(Residue(high, m).x_, m);
  }
  __device__ static Residue from_wide(const Number<2 * Ring::kWords>& x, Link m = {}) {
    static_assert(Ring::Holders::kLanes == 1, "give this lane's slice of each half");
    return from_wide(resize<Ring::kWords>(x), resize<Ring::kWords, Ring::kWords>(x), m);
  }

  // Takes back what montgomery() gave. Neither costs a multiply.
  __device__ static Residue from_montgomery(const Slice& x, Link m = {}) { return {Raw{}, x, m}; }
  __device__ const Slice& montgomery() const { return x_; }

  __device__ static Residue zero(Link m = {}) { return from_montgomery({}, m); }
  __device__ static Residue one(Link m = {}) {
    return from_montgomery(Ring::leave(m.modulus().r_squared, m.modulus()), m);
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
    constexpr int kWindow = Words <= 2 ? 2 : Words <= 4 ? 3 : Words <= 16 ? 4 : 5;
    Slice table[1 << kWindow];
    return pow(exponent.word, Words, table, kWindow);
  }
  __device__ __forceinline__ Residue pow(unsigned long long exponent) const {
    return pow(to_number<2>(exponent));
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
  struct Raw {};
  __device__ Residue(Raw, const Slice& x, Link m) : Link(m), x_(x) {}
  __device__ Residue with(const Slice& x) const { return from_montgomery(x, *this); }

  Slice x_;
};

template <class Slice, class M>
Residue(const Slice&, const M&) -> Residue<M>;

template <class M>
struct Inverse {
  Residue<M> value;  // zero if there is none
  bool exists;
};

}  // namespace limbsmith
