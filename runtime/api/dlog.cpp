#include <limbsmith/dlog.hpp>

#include "api/context.hpp"
#include "api/saving.hpp"
#include "cluster/coordinator.hpp"
#include "dlog/solver.hpp"
#include "dlog/state.hpp"
#include "support/memory.hpp"

namespace limbsmith {
namespace {

constexpr std::size_t kLeastMemory = 64 << 10;

dlog::Instance instance_of(const DlogProblem& problem) {
  dlog::Instance instance{from_gmp(problem.modulus), from_gmp(problem.base),
                          from_gmp(problem.target)};
  if (const auto& ends = problem.interval)
    instance.interval = {from_gmp(ends->low), from_gmp(ends->high)};
  dlog::Hints& hints = instance.hints;
  if (problem.order) hints.order = from_gmp(*problem.order);
  std::ranges::transform(problem.order_factors, std::back_inserter(hints.order_factors), from_gmp);
  std::ranges::transform(problem.modulus_factors, std::back_inserter(hints.modulus_factors),
                         from_gmp);
  return instance;
}

dlog::SolverSettings settings_for(const DlogOptions& options, cluster::Coordinator* coordinator) {
  dlog::SolverSettings settings{.search = {.coordinator = coordinator}};
  if (options.force) settings.force();
  std::size_t& memory = settings.search.memory;
  if (options.memory) {
    if (*options.memory < kLeastMemory) throw RefusedInput("the memory must be at least 64KiB");
    memory = *options.memory;
  } else {
    // More ranks have more walks, and each needs its points.
    const std::size_t ranks = coordinator != nullptr ? coordinator->size() : 1;
    memory = std::min({memory * ranks, machine_memory().total / 4, address_space_left() / 4});
  }
  return settings;
}

}  // namespace

struct DlogSeries::Internal {
  StateStore* store() { return state ? &state->store() : nullptr; }

  void open_state(const std::string& job) {
    settings.search.state = &state.emplace(*place, job);
    tell_of_resumption(options.run, store());
  }

  Context::Internal& shared;
  std::string name;
  DlogOptions options;
  Deadline::Limit limit = limit_of(options.run);
  dlog::SolverSettings settings = settings_for(options, shared.coordinator);
  std::optional<StatePlace> place = state_place(options.run, shared.monitor);
  std::optional<dlog::State> state{};
};

DlogSeries::DlogSeries(Context& context, std::string name, DlogOptions options)
    : internal_(new Internal{context.internal(), std::move(name), std::move(options)}) {
  Internal& own = *internal_;
  if (own.place && !own.place->automatic && !own.name.empty()) own.open_state(own.name);
}

DlogSeries::~DlogSeries() = default;

DlogResult DlogSeries::solve(const DlogProblem& problem) {
  Internal& own = *internal_;
  const dlog::Instance instance = instance_of(problem);
  dlog::Solution solution;
  own.shared.call(own.limit, [&] {
    if (own.place && !own.state) {
      dlog::validate(instance);
      own.open_state((own.name.empty() ? "" : own.name + ", from ") + dlog::describe(instance));
    }
    try {
      own.shared.monitor.advance(0);
      solution = dlog::solve(instance, own.settings, own.shared.devices, own.shared.random);
    } catch (const Interrupted&) {
      throw save_and_stop(own.store());
    }
  });
  return {solution.answer ? std::optional(to_gmp(*solution.answer)) : std::nullopt,
          std::move(solution.reason), solution.miss_chance, solution.steps};
}

void DlogSeries::finish() {
  if (StateStore* const store = internal_->store()) store->finish();
}

DlogResult discrete_log(Context& context, const DlogProblem& problem, const DlogOptions& options) {
  DlogSeries series(context, "", options);
  DlogResult result = series.solve(problem);
  series.finish();
  return result;
}

}  // namespace limbsmith
