#include "ecm/save_file.hpp"

#include <iterator>

namespace limbsmith::ecm {
namespace {

constexpr std::uint64_t kParam = 3;
constexpr std::uint64_t kChecksumPrime = 4294967291;

std::uint64_t reduced(const Integer& value) { return value % static_cast<long>(kChecksumPrime); }

std::uint64_t times(std::uint64_t a, std::uint64_t b) {
  return a % kChecksumPrime * (b % kChecksumPrime) % kChecksumPrime;
}

}  // namespace

std::string save_lines(const Integer& n, std::uint64_t b1, std::span<const CurveValue> residues,
                       std::string_view program) {
  const std::string decimal = to_digits(n);
  const std::uint64_t shared_checksum = times(times(b1, kParam + 1), reduced(n));
  std::string text;
  for (const auto& [sigma, x] : residues) {
    fmt::format_to(
        std::back_inserter(text),
        "METHOD=ECM; PARAM={}; SIGMA={}; B1={}; N={}; X=0x{}; CHECKSUM={}; PROGRAM={};\n", kParam,
        sigma, b1, decimal, to_digits(x, 16), times(times(shared_checksum, sigma), reduced(x)),
        program);
  }
  return text;
}

}  // namespace limbsmith::ecm
