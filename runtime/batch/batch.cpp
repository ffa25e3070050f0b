#include <limbsmith/batch.hpp>

#include "batch/run.hpp"

namespace limbsmith {

struct Batch::State final : Monitor {
  explicit State(const BatchOptions& options)
      : on_note(options.on_note),
        processors(DeviceChoice::parse(options.device),
                   options.threads > 0 ? options.threads : available_cores(), *this) {}

  void note(std::string_view message) override {
    if (on_note) on_note(message);
  }

  std::function<void(std::string_view)> on_note;
  Processors processors;
};

Batch::Batch(const BatchOptions& options) : state_(std::make_unique<State>(options)) {}
Batch::Batch(Batch&& other) noexcept = default;
Batch& Batch::operator=(Batch&& other) noexcept = default;
Batch::~Batch() = default;

std::vector<mpz_class> Batch::power(const Operands& bases, const Operands& exponents,
                                    const Operands& moduli) {
  return batch::run({batch::Operation::kPower, bases, exponents, moduli}, state_->processors)
      .results;
}

std::vector<mpz_class> Batch::multiply(const Operands& xs, const Operands& ys,
                                       const Operands& moduli) {
  return batch::run({batch::Operation::kMultiply, xs, ys, moduli}, state_->processors).results;
}

std::vector<std::optional<mpz_class>> Batch::inverse(const Operands& xs, const Operands& moduli) {
  auto values = batch::run({batch::Operation::kInvert, xs, xs, moduli}, state_->processors).results;
  std::vector<std::optional<mpz_class>> inverses(values.size());
  for (std::size_t item = 0; item < values.size(); ++item) {
    if (values[item] != 0 || moduli[item] == 1) inverses[item] = std::move(values[item]);
  }
  return inverses;
}

}  // namespace limbsmith
