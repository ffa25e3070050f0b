#include <limbsmith/batch.hpp>

#include "api/context.hpp"
#include "batch/run.hpp"

namespace limbsmith {

struct Batch::State {
  std::vector<mpz_class> run(const batch::Job& job) {
    std::vector<mpz_class> results;
    shared.call({.stop = stop}, [&] {
      results = batch::run(job, shared.devices.threads(), std::ref(placer), shared.monitor).results;
    });
    return results;
  }

  std::optional<Context> own_context;
  Context::Internal& shared;
  std::stop_token stop;
  batch::Placer placer{shared.devices};
};

Batch::Batch(std::string_view device, int threads, std::function<void(std::string_view)> on_note) {
  Context context(
      {.device = std::string(device), .threads = threads, .on_note = std::move(on_note)});
  Context::Internal& shared = context.internal();
  state_ = std::make_unique<State>(State{std::move(context), shared, {}});
}

Batch::Batch(Context& context, std::stop_token stop)
    : state_(std::make_unique<State>(State{std::nullopt, context.internal(), std::move(stop)})) {}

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
