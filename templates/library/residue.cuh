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

// A built-in integer as a sign and a size.
template <class Integer>
struct Magnitude {
  static_assert(decltype(+Integer{}){1} / 2 == 0,
                "this takes an integer, not a floating-point number");
  static constexpr int kWords = sizeof(Integer) <= 4 ? 1 : sizeof(Integer) / 4;

  __device__ explicit Magnitude(Integer x)
      : negative(+x < decltype(+x){1} && +x != 0), size(to_number<kWords>(x)) {
    size = select(negative, -size, size);
  }

  bool negative;
  Number<kWords> size;
};

// Integers and floating-point numbers.
template <class Type>
using IfBuiltIn = decltype(static_cast<long long>(Type{}));

// For the functions on residues that are no members.
struct ResidueAccess {
  template <class Type>
  __device__ static Type choose(bool condition, const Type& a, const Type& b) {
    return a.with(select(condition, a.x_, b.x_));
  }

  template <class Type>
  __device__ __forceinline__ static Both<Type> products(const Type& a, const Type& b, const Type& c,
                                                        const Type& d) {
    const auto both = Type::Ring::mul_both({a.x_, c.x_}, {b.x_, d.x_}, Type::checked(a));
    return {a.with(both.first), a.with(both.second)};
  }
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
  // What montgomery() gives. With any strategy but rns, it is a Slice.
  using Montgomery = typename Ring::Montgomery;

  Residue() = default;

  // Any x below R.
  __device__ explicit Residue(const Slice& x, Link m = {})
      : Link(m), x_(Ring::enter(x, checked_in_full(m))) {}

  // Any built-in integer, also a negative one. Each lane of a number gives the same.
  template <class Integer, class = internal::IfBuiltIn<Integer>>
  __device__ explicit Residue(Integer x, Link m = {})
      : Residue(of(internal::Magnitude<Integer>(x), m)) {}
  // For `{7}`.
  __device__ explicit Residue(long long x, Link m = {})
      : Residue(of(internal::Magnitude<long long>(x), m)) {}

  // low + high R, such as a wide product.
  __device__ static Residue from_wide(const Slice& low, const Slice& high, Link m = {}) {
    return Residue(low, m) + Residue(high, m).times_radix();
  }
  __device__ static Residue from_wide(const Number<2 * Ring::kWords>& x, Link m = {}) {
    static_assert(Ring::Holders::kLanes == 1, "give this lane's slice of each half");
    return from_wide(resize<Ring::kWords>(x), resize<Ring::kWords, Ring::kWords>(x), m);
  }

  // Takes back what montgomery() gave. Neither costs a multiply, but for a sum's under rns.
  __device__ static Residue from_montgomery(const Montgomery& x, Link m = {}) {
    return {Raw{}, x, m};
  }
  __device__ __forceinline__ decltype(auto) montgomery() const {
    return Ring::stored(x_, modulus());
  }

  __device__ static Residue zero(Link m = {}) { return from_montgomery({}, m); }
  __device__ static Residue one(Link m = {}) {
    return from_montgomery(Ring::one(checked_in_full(m)), m);
  }

  // The number below n.
  __device__ Slice value() const { return Ring::leave(x_, checked_in_full(*this)); }
  using Link::modulus;

  __device__ Residue operator-() const { return with(Ring::sub(Montgomery{}, x_, modulus())); }
  __device__ Residue operator+(const Residue& b) const {
    return with(Ring::add(x_, b.x_, modulus()));
  }
  __device__ Residue operator-(const Residue& b) const {
    return with(Ring::sub(x_, b.x_, modulus()));
  }
  __device__ Residue operator*(const Residue& b) const {
    return with(Ring::mul(x_, b.x_, checked(*this)));
  }
  // b must be a unit. inverse() says whether it is.
  __device__ __forceinline__ Residue operator/(const Residue& b) const {
    const Inverse<M> reciprocal = b.inverse();
    internal::require(reciprocal.exists, "the divisor has no inverse: see Residue::inverse()");
    return *this * reciprocal.value;
  }
  __device__ Residue square() const { return with(Ring::sqr(x_, checked(*this))); }
  // This times w / 2^32, at a cost that is linear in the width.
  __device__ Residue times_fraction(Word w) const {
    return with(Ring::mul_word(x_, w, checked(*this)));
  }

  __device__ bool is_zero() const { return Ring::is_zero(x_, modulus()); }
  __device__ bool operator==(const Residue& b) const {
    if constexpr (M::Internal::kLazy) {
      return (*this - b).is_zero();
    } else {
      return Ring::equal(x_, b.x_);
    }
  }
  __device__ bool operator!=(const Residue& b) const { return !(*this == b); }

  // Every lane passes the whole exponent. 0^0 is 1.
  template <int Words>
  __device__ __forceinline__ Residue pow(const Number<Words>& exponent) const {
    constexpr int kWindow = Words <= 2 ? 2 : Words <= 4 ? 3 : Words <= 16 ? 4 : 5;
    Montgomery table[1 << kWindow];
    return pow(exponent.word, Words, table, kWindow);
  }
  __device__ __forceinline__ Residue pow(unsigned long long exponent) const {
    return pow(to_number<2>(exponent));
  }
  template <class Integer, class = internal::IfBuiltIn<Integer>>
  __device__ __forceinline__ Residue pow(Integer exponent) const {
    const internal::Magnitude<Integer> parts(exponent);
    internal::require(!parts.negative, "the exponent is negative: see Residue::inverse()");
    return pow(parts.size);
  }
  template <int Words, int Lanes>
  __device__ Residue pow(const internal::LaneSlice<Words, Lanes>& /*exponent*/) const {
    static_assert(Words < 0, "each lane gives the whole exponent, not its slice");
    return *this;
  }

  // The same, with this thread's own table of 2^window entries, for a window from 1 to 16. In
  // a warp that keeps in step, all must give the same `words` and `window`.
  __device__ __forceinline__ Residue pow(const Word* exponent, int words, Montgomery* table,
                                         int window) const {
    const Montgomery& base = x_;
    return with(internal::windowed_power(base, exponent, words, table, window, checked(*this)));
  }

  __device__ __forceinline__ Inverse<M> inverse() const {
    const M& m = checked(*this);
    Montgomery quotient;
    const bool exists = Ring::invert(quotient, x_, m);
    return {with(quotient), exists};
  }

 private:
  using Value = typename Ring::Value;
  friend struct internal::ResidueAccess;

  struct Raw {};
  __device__ Residue(Raw, const Value& x, Link m) : Link(m), x_(x) {}
  __device__ Residue with(const Value& x) const { return {Raw{}, x, *this}; }
  __device__ Residue times_radix() const { return with(Ring::times_radix(x_, checked(*this))); }

  // The modulus, for a product, and for the way into or out of Montgomery form.
  __device__ __forceinline__ static decltype(auto) checked(const Link& link) {
    Ring::Holders::require_in_step();
    return link.modulus();
  }
  __device__ __forceinline__ static decltype(auto) checked_in_full(const Link& link) {
    internal::require_prepared(link.modulus());
    return checked(link);
  }

  template <class Integer>
  __device__ __forceinline__ static Residue of(const internal::Magnitude<Integer>& x, Link m) {
    const Residue size = of(x.size, m);
    return size.with(Ring::negate_if(x.negative, size.x_, m.modulus()));
  }
  template <int Words>
  __device__ __forceinline__ static Residue of(const Number<Words>& x, Link m) {
    const Slice low = internal::slice_of<typename Ring::Holders, Ring::kWords>(x);
    if constexpr (constexpr int kRest = Words - Ring::kWords * Ring::Holders::kLanes; kRest > 0) {
      return Residue(low, m) + of(resize<kRest, Words - kRest>(x), m).times_radix();
    } else {
      return Residue(low, m);
    }
  }

  Value x_;
};

template <class Slice, class M>
Residue(const Slice&, const M&) -> Residue<M>;

template <class M>
struct Inverse {
  Residue<M> value;  // zero if there is none
  bool exists;
};

}  // namespace limbsmith
