#include "ecm/library_stage2.hpp"

#include <ecm.h>
#include <gmpxx.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "support/child_processes.hpp"
#include "support/error.hpp"

namespace limbsmith::ecm {
namespace {

constexpr std::string_view kLibraryName = "libecm's stage 2";
constexpr char kFailureMark = '!';

/// One call of ecm_factor, in a child.
class LibraryCall {
 public:
  LibraryCall(const AffineCurve& curve, const Bounds& bounds, const Stage2Limits& limits,
              int processes)
      : n_(to_gmp(curve.n)) {
    constexpr long kWidestForNtt = 30;  // in limbs, as GMP-ECM's own program has it
    ecm_init(parameters_);
    parameters_->sigma_is_A = 1;
    assign(parameters_->sigma, (4 * curve.constant - 2) % curve.n);
    assign(parameters_->x, curve.x);
    parameters_->B1done = static_cast<double>(bounds.b1);
    if (bounds.b2_min > bounds.b1) assign(parameters_->B2min, to_integer(bounds.b2_min));
    if (bounds.b2) assign(parameters_->B2, to_integer(*bounds.b2));
    parameters_->k = limits.fewest_blocks;
    parameters_->maxmem = static_cast<double>(limits.most_bytes.value_or(0)) / processes;
    parameters_->repr = ECM_MOD_NOBASE2;
    parameters_->use_ntt = curve.n.size() <= kWidestForNtt ? 1 : 0;
    parameters_->os = parameters_->es = output_.get();
  }

  ~LibraryCall() { ecm_clear(parameters_); }
  LibraryCall(const LibraryCall&) = delete;
  LibraryCall& operator=(const LibraryCall&) = delete;

  /// The divisor found, in hexadecimal.
  std::string factor() {
    const int outcome = call();
    return outcome < 0 ? kFailureMark + printed() : outcome > 0 ? factor_.get_str(16) : "1";
  }

  /// What the library prints before it starts.
  std::string announcement() {
    parameters_->verbose = 1;
    parameters_->stop_asap = [] { return 1; };
    return call() < 0 ? kFailureMark + printed() : printed();
  }

 private:
  struct Closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  static void assign(mpz_t to, const Integer& value) { mpz_set(to, to_gmp(value).get_mpz_t()); }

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

std::string_view unless_failed(std::string_view answer) {
  if (answer.starts_with(kFailureMark))
    throw Error("{} failed: {}", kLibraryName, answer.substr(1));
  return answer;
}

/// From after `label` to the next comma.
std::string_view announced(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + label.size());
  return text.substr(0, text.find(','));
}

}  // namespace

std::string LibraryStage2::version() { return ecm_version(); }

Stage2Extent LibraryStage2::extent(const Integer& n) const {
  Stage2Extent extent;
  const auto ask = [&](std::size_t /*index*/) {
    return LibraryCall({n, Integer(2), Integer(2)}, bounds_, limits_, processes_).announcement();
  };
  const auto read = [&](std::size_t /*index*/, std::string_view answer) {
    const std::string_view range = announced(unless_failed(answer), "B2=");
    const Integer b2 = from_digits(range.substr(range.find('-') + 1));
    extent = {NTL::conv<std::uint64_t>(b2), std::string(announced(answer, "polynomial "))};
  };
  run_in_children(kLibraryName, 1, 1, {ask, read, [] {}});
  return extent;
}

void LibraryStage2::run(std::span<const AffineCurve> curves,
                        const std::function<void(std::size_t, const Integer&)>& on_result,
                        const std::function<void()>& while_waiting) const {
  const auto factor = [&](std::size_t index) {
    // The library takes x = 0 for no point at all. That point has order 2, and finds nothing.
    if (NTL::IsZero(curves[index].x)) return std::string("1");
    return LibraryCall(curves[index], bounds_, limits_, processes_).factor();
  };
  const auto read = [&](std::size_t index, std::string_view answer) {
    on_result(index, from_digits(unless_failed(answer), 16));
  };
  try {
    run_in_children(kLibraryName, processes_, curves.size(), {factor, read, while_waiting});
  } catch (const ChildLost& loss) {
    throw Error(
        "{}; if memory ran out, give fewer --threads, a smaller B2, or less than -maxmem {}",
        loss.what(), limits_.most_bytes.value_or(0) >> 20);
  }
}

}  // namespace limbsmith::ecm
