#include "ecm/transcript.hpp"

namespace limbsmith::app {
namespace {

constexpr double kLeastSecondsALine = 1;

std::size_t digits(const Integer& value) { return to_digits(value).size(); }

std::string_view kind(const Integer& value, bool capital) {
  constexpr long kProvenBits = 64;
  if (!is_probable_prime(value)) return capital ? "Composite" : "composite";
  if (NTL::NumBits(value) <= kProvenBits) return capital ? "Prime" : "prime";
  return capital ? "Probable prime" : "probable prime";
}

}  // namespace

Transcript::Transcript(Console& console, const InputNumber& number, std::uint64_t b1,
                       std::uint64_t b2)
    : console_(console), b1_(b1), b2_(b2), cofactor_(number.value) {
  if (number.expression.find_first_not_of("0123456789") != std::string::npos) {
    expression_ = number.expression;
  }
  console_.print(
      fmt::format("Input number is {} ({} digits)\n", number.expression, digits(number.value)));
}

void Transcript::on_start(ecm::Curves all) {
  first_sigma_ = all.first_sigma;
  const std::string rest =
      all.count > 1 ? fmt::format("-3:{} ({} curves)", all.sigma(all.count - 1), all.count) : "";
  console_.print(fmt::format("Using B1={}, B2={}, sigma=3:{}{}\n", b1_, b2_, first_sigma_, rest));
}

void Transcript::on_batch(const ecm::Batch& batch) {
  if (batch.on_gpu != on_gpu_) print_time();
  on_gpu_ = batch.on_gpu;
  curves_ += batch.curves.count;
  seconds_ += batch.seconds;
  for (const ecm::Find& find : batch.split.finds) {
    console_.print(fmt::format("{}: factor {} found in Step {} with curve {} (-sigma 3:{})\n",
                               on_gpu_ ? "GPU" : "CPU", find.factor, find.stage,
                               *find.sigma - first_sigma_, *find.sigma));
  }
  if (!batch.split.finds.empty() || seconds_ >= kLeastSecondsALine) print_time();
  print_finds(batch.split);
}

void Transcript::finish(const ecm::Stage1Result& result) {
  print_time();
  if (!result.found_whole) return;
  console_.print(
      fmt::format("********** Factor found in step 1: {}\nFound input number N\n", cofactor_));
}

void Transcript::print_time() {
  if (curves_ == 0) return;
  const double host_seconds = static_cast<double>(std::clock() - host_start_) / CLOCKS_PER_SEC;
  if (on_gpu_) {
    console_.print(
        fmt::format("Computing {} Step 1 took {:.0f}ms of CPU time / {:.0f}ms of GPU time\n",
                    curves_, 1e3 * host_seconds, 1e3 * seconds_));
  } else {
    console_.print(fmt::format("{}Step 1 took {:.0f}ms\n",
                               curves_ > 1 ? fmt::format("Computing {} ", curves_) : "",
                               1e3 * seconds_));
  }
  curves_ = 0;
  seconds_ = 0;
  host_start_ = std::clock();
}

void Transcript::print_finds(const ecm::Split& split) {
  for (const ecm::Find& find : split.finds) {
    cofactor_ /= find.factor;
    if (!expression_.empty()) expression_ = fmt::format("({})/{}", expression_, find.factor);
    console_.print(fmt::format(
        "********** Factor found in step {0}: {1}\nFound {2} factor of {3} digits: {1}\n"
        "{4} cofactor {5} has {6} digits\n",
        find.stage, find.factor, kind(find.factor, false), digits(find.factor),
        kind(cofactor_, true), expression_.empty() ? to_digits(cofactor_) : expression_,
        digits(cofactor_)));
  }
}

int exit_status(const ecm::Stage1Result& result) {
  constexpr int kProperFactor = 2;
  constexpr int kPrimeFactor = 4;
  constexpr int kPrimeCofactor = 8;
  constexpr int kInputNumber = 8;
  const auto& [finds, cofactor] = result.split;
  if (finds.empty()) return result.found_whole ? kInputNumber : 0;
  return kProperFactor | (is_probable_prime(finds.back().factor) ? kPrimeFactor : 0) |
         (is_probable_prime(cofactor) ? kPrimeCofactor : 0);
}

}  // namespace limbsmith::app
