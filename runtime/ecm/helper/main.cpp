// limbsmith-stage2 runs libecm's stage 2 for the runtime, which cannot call it in its own process:
// version 7.0.5 is not thread safe, cannot be stopped, and aborts when memory runs out.
//
// It first prints an empty line. Each line of stdin is a verb and then, in hexadecimal: n, A, x,
// B1, B2min, B2, k and maxmem, where a bound of 0 is the library's default. Each gets one line: for
// "run" the divisor found or 1, for "announce" what the library prints before it starts, or else
// "!" and the library's error.

#include <ecm.h>
#include <gmpxx.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <memory>
#include <string>

namespace {

/// One call of ecm_factor.
class Call {
 public:
  explicit Call(std::istream& request) {
    constexpr std::size_t kWidestForNtt = 30;  // in limbs, as GMP-ECM's own program has it
    ecm_init(parameters_);
    std::array<mpz_class, 5> limits;
    auto& [b1, b2_min, b2, blocks, bytes] = limits;
    request >> std::hex >> n_ >> parameters_->sigma >> parameters_->x >> b1 >> b2_min >> b2 >>
        blocks >> bytes;
    parameters_->sigma_is_A = 1;
    parameters_->B1done = b1.get_d();
    if (b2_min > b1) mpz_set(parameters_->B2min, b2_min.get_mpz_t());
    if (b2 > 0) mpz_set(parameters_->B2, b2.get_mpz_t());
    parameters_->k = blocks.get_ui();
    parameters_->maxmem = bytes.get_d();
    parameters_->repr = ECM_MOD_NOBASE2;
    parameters_->use_ntt = mpz_size(n_.get_mpz_t()) <= kWidestForNtt ? 1 : 0;
    parameters_->os = parameters_->es = output_.get();
  }

  ~Call() { ecm_clear(parameters_); }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  std::string run() {
    // The library takes x = 0 for no point at all. That point has order 2, and finds nothing.
    const int outcome = mpz_sgn(parameters_->x) == 0 ? 0 : call();
    return outcome < 0 ? '!' + printed() : outcome > 0 ? factor_.get_str(16) : "1";
  }

  std::string announce() {
    parameters_->verbose = 1;
    parameters_->stop_asap = [] { return 1; };
    return call() < 0 ? '!' + printed() : printed();
  }

 private:
  struct Closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  int call() {
    return ecm_factor(factor_.get_mpz_t(), n_.get_mpz_t(), parameters_->B1done, parameters_);
  }

  std::string printed() {
    static_cast<void>(std::fflush(output_.get()));
    std::string text = buffer_.data();
    std::ranges::replace(text, '\n', ' ');
    return text;
  }

  mpz_class n_;
  mpz_class factor_;
  ecm_params parameters_{};
  std::array<char, 1024> buffer_{};
  std::unique_ptr<std::FILE, Closer> output_{fmemopen(buffer_.data(), buffer_.size() - 1, "w")};
};

}  // namespace

int main() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGABRT, [](int /*signal*/) { _exit(1); });  // and leaves no core file
  std::ios::sync_with_stdio(false);
  // The runtime sends nothing before this line has come, by when its end would end this process.
  std::cout << std::endl;
  for (std::string verb; std::cin >> verb;) {
    Call call(std::cin);
    if (!std::cin) return 1;
    std::cout << (verb == "run" ? call.run() : call.announce()) << std::endl;
  }
}
