#include <limbsmith/batch.hpp>

#include "batch/run.hpp"

namespace limbsmith {

struct Batch::State final : Monitor {
  State(std::string_view device, int threads, std::function<void(std::string_view)> on_note)
      : on_note(std::move(on_note)),
        devices(DeviceChoice::parse(device), threads > 0 ? threads : available_cores(), *this) {}

  void note(std::string_view message) override {
    if (on_note) on_note(message);
  }

  std::vector<mpz_class> run(const batch::Job& job) {
    return batch::run(job, devices.threads(), std::ref(placer)).results;
  }

  std::function<void(std::string_view)> on_note;
  DeviceSelector devices;
  batch::Placer placer{devices};
};

Batch::Batch(std::string_view device, int threads, std::function<void(std::string_view)> on_note)
    : state_(std::make_unique<State>(device, threads, std::move(on_note))) {}
Batch::Batch(Batch&& other) noexcept = default;
Batch& Batch::operator=(Batch&& other) noexcept = default;
Batch::~Batch() = default;

std::vector<mpz_class> Batch::power(const Operands& bases, const Operands& exponents,
                                    const Operands& moduli) {
  return state_->run({batch::Operation::kPower, bases, exponents, moduli});
}

std::vector<mpz_class> Batch::multiply(const Operands& xs, const Operands& ys,
                                       const Operands& moduli) {
  return state_->run({batch::Operation::kMultiply, xs, ys, moduli});
}

std::vector<std::optional<mpz_class>> Batch::inverse(const Operands& xs, const Operands& moduli) {
  auto values = state_->run({batch::Operation::kInvert, xs, xs, moduli});
  std::vector<std::optional<mpz_class>> inverses(values.size());
  for (std::size_t item = 0; item < values.size(); ++item) {
    if (values[item] != 0 || moduli[item] == 1) inverses[item] = std::move(values[item]);
  }
  return inverses;
}

}  // namespace limbsmith
