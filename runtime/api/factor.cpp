#include "api/factor.hpp"

#include "api/context.hpp"
#include "api/saving.hpp"
#include "ecm/files/state.hpp"
#include "support/finally.hpp"

namespace limbsmith {
namespace {

/// Nothing this short takes long enough to save itself.
constexpr long kMostBitsOfAQuickNumber = 128;

std::vector<mpz_class> each_to_gmp(std::span<const Integer> values) {
  std::vector<mpz_class> converted(values.size());
  std::ranges::transform(values, converted.begin(), to_gmp);
  return converted;
}

}  // namespace

mpz_class Factorisation::cofactor() const {
  mpz_class all = 1;
  for (const auto* pieces : {&composites, &untested}) {
    for (const mpz_class& piece : *pieces) all *= piece;
  }
  return all;
}

CurveFind to_public(const ecm::Find& find) {
  const int param = find.name.param;
  return {to_gmp(find.factor), find.stage,
          param == ecm::kNoParam ? std::nullopt : std::optional(param), to_gmp(find.name.sigma)};
}

Factorisation to_public(const ecm::Pieces& pieces) {
  Factorisation result{
      each_to_gmp(pieces.primes), each_to_gmp(pieces.composites), each_to_gmp(pieces.untested), {}};
  for (const ecm::Find& find : pieces.finds) result.finds.push_back(to_public(find));
  return result;
}

Factorisation factor(Context& context, const mpz_class& n, const FactorOptions& options) {
  if (n < 1) throw RefusedInput("only positive numbers have prime factors");
  Context::Internal& shared = context.internal();
  const Integer number = from_gmp(n);
  Factorisation known{{}, {}, {n}, {}};
  const auto work = [&] {
    std::optional<ecm::State> state;
    const auto place = state_place(options.run, shared.monitor);
    if (place && (!place->automatic || NTL::NumBits(number) > kMostBitsOfAQuickNumber)) {
      state.emplace(*place, fmt::format("the factors of {}", number));
    }
    StateStore* const store = state ? &state->store() : nullptr;
    tell_of_resumption(options.run, store);
    try {
      ecm::Factorer factorer(number, shared.devices, shared.random,
                             {shared.coordinator, state ? &*state : nullptr});
      std::optional<std::size_t> finds_told;
      const auto update = [&] {
        if (std::exchange(finds_told, factorer.find_count()) == factorer.find_count()) return;
        known = to_public(factorer.result());
        if (options.on_update) options.on_update(known);
      };
      for (update(); factorer.can_step();) finally([&] { factorer.step(); }, update);
      if (!known.complete()) throw Interrupted();  // in a prime test
    } catch (const Interrupted&) {
      throw save_and_stop(store);
    }
    if (store != nullptr) store->finish();
  };
  try {
    shared.call(limit_of(options.run), work);
  } catch (const Stopped& stop) {
    throw FactoringStopped(stop, std::move(known));
  }
  return known;
}

}  // namespace limbsmith
