// The greatest common divisor, by Bernstein and Yang's division steps. These depend only on low
// bits, so that a round of them is worked out on single words, then applied to the whole numbers.

namespace limbsmith {
namespace internal {

// f' = ff f + fg g, and g' = gf f + gg g, both over 2^kSteps. A row's sizes sum to at most that.
struct Transition {
  static constexpr int kSteps = 30;
  int ff = 1, fg = 0, gf = 0, gg = 1;
};

// Keeps gcd(f, g) while it takes g to zero. f is odd; either may turn negative.
template <class Holders, int Words>
class DivisionSteps {
 public:
  struct Signed {
    Number<Words> slice;
    int above;  // 0 or -1, times R
  };

  __host__ __device__ DivisionSteps(const Number<Words>& odd, const Number<Words>& other)
      : f_{odd, 0}, g_{other, 0} {}

  // Once this holds, f is the gcd or its negative. Further rounds leave it so.
  __host__ __device__ bool done() const { return !Holders::any_in_step(g_.slice != 0); }
  __host__ __device__ const Signed& f() const { return f_; }

  __host__ __device__ Transition round() {
    const Transition t = plan();
    const Signed f = combine(t.ff, t.fg);
    g_ = combine(t.gf, t.gg);
    f_ = f;
    return t;
  }

 private:
  __host__ __device__ Transition plan() {
    Word f = Holders::from(0, f_.slice.word[0]);
    Word g = Holders::from(0, g_.slice.word[0]);
    Transition t;
    LIMBSMITH_ROLLED
    for (int step = 0; step < Transition::kSteps; ++step) {
      const int odd = static_cast<int>(g & 1);
      if (odd != 0 && delta_ > 0) {
        const Word old = f;
        f = g;
        g = 0 - old;
        t = {t.gf, t.gg, -t.ff, -t.fg};
        delta_ = -delta_;
      }
      g = (g + odd * f) / 2;
      t = {2 * t.ff, 2 * t.fg, t.gf + odd * t.ff, t.gg + odd * t.fg};
      ++delta_;
    }
    return t;
  }

  // (u f + v g) / 2^kSteps, which is exact.
  __host__ __device__ Signed combine(long long u, long long v) const {
    constexpr int kLast = Holders::kLanes - 1;
    long long excess = 0;
    const auto carrying = [&](long long addend) {
      const long long sum = excess + addend;
      excess = sum >> 32;
      return static_cast<Word>(sum);
    };
    auto sum = tabulate<Words>(
        [&](int i) { return carrying(u * f_.slice.word[i] + v * g_.slice.word[i]); });
    auto above = static_cast<Word>(u * f_.above + v * g_.above);
    while (true) {  // pass each lane's excess on to the next
      above += Holders::from(kLast, static_cast<Word>(excess));
      const Word passed = Holders::from(Holders::rank() + kLast, static_cast<Word>(excess));
      excess = Holders::rank() == 0 ? 0 : static_cast<int>(passed);
      if (kLast == 0 || !Holders::any_in_step(excess != 0)) break;
      sum = tabulate<Words>([&](int i) { return carrying(sum.word[i]); });
    }
    const Word next = Holders::from(Holders::rank() + 1, sum.word[0]);
    auto longer = resize<Words + 1>(sum);
    longer.word[Words] = Holders::rank() == kLast ? above : next;
    return {resize<Words>(longer >> Transition::kSteps), static_cast<int>(above) < 0 ? -1 : 0};
  }

  Signed f_, g_;
  int delta_ = 1;
};

}  // namespace internal

// gcd(a, 0) is a.
template <int Words>
__host__ __device__ Number<Words> gcd(const Number<Words>& a, const internal::Operand<Words>& b) {
  if (a == 0) return b;
  const int shared_twos = countr_zero(a | b);
  internal::DivisionSteps<internal::Solo, Words> steps(a >> countr_zero(a), b);
  while (!steps.done()) steps.round();
  return (steps.f().above < 0 ? -steps.f().slice : steps.f().slice) << shared_twos;
}

}  // namespace limbsmith
