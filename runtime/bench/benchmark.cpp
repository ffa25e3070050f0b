#include "bench/benchmark.hpp"

#include <functional>
#include <optional>

#include "bench/field_operations.hpp"
#include "bench/timing.hpp"
#include "bench/walks.hpp"
#include "dlog/walks/costs.hpp"
#include "ecm/backend.hpp"
#include "ecm/scalar.hpp"

namespace limbsmith::bench {
namespace {

constexpr std::size_t kSmallBatch = 2048;

struct Workload {
  std::string key;
  std::string description;
  std::string_view image;
  double wide_multiplies;
  std::function<double(Placement)> measure;
  double batch = Demand().batch;
};

/// Ladder steps a second, over a full batch unless a GPU's is given.
/// On the GPU, the CPU recomputes a curve of each run.
double ladder_rate(const Integer& n, std::optional<std::size_t> gpu_batch, Placement where,
                   int threads, Random& random) {
  const auto backend = ecm::make_backend(where, threads);
  const std::size_t curves =
      where.device != nullptr ? gpu_batch.value_or(backend->batch_size()) : threads;
  ecm::Lineup lineup;
  lineup.add(n, 2 + random() % (1U << 31), curves);
  backend->load(lineup, ecm::kNamedCells);
  const double bits_a_second = median_rate([&](long bits) {
    const ecm::Scalar scalar(random_odd(bits, random));
    return backend->climb({.scalar = scalar.words.data(), .top = scalar.bits, .afresh = true});
  });
  return bits_a_second * static_cast<double>(curves);
}

std::vector<Workload> workloads(int words, int threads, Random& random) {
  using gpu::Form;
  const Integer full = random_odd(long{kWordBits} * words, random);
  const Integer roomy = random_odd(long{kWordBits} * words - 2, random);
  const auto products = [=, &random](Product product, Form form) {
    return [=, &random](Placement where) {
      return product_rate(product, form, form == Form::kLazy ? roomy : full, where, threads,
                          random);
    };
  };
  const auto ladders = [=, &random](std::optional<std::size_t> batch) {
    return
        [=, &random](Placement where) { return ladder_rate(roomy, batch, where, threads, random); };
  };
  const double multiply = 2.0 * words * words;
  const double square = words * (3.0 * words + 1) / 2;
  const double step = 4 * multiply + 4 * square + 2 * words;
  return {
      {"mul", "multiply, lazy", "routines", multiply, products(Product::kMultiply, Form::kLazy)},
      {"sqr", "square, lazy", "routines", square, products(Product::kSquare, Form::kLazy)},
      {"mul_reduced", "multiply, fully reduced", "routines", multiply,
       products(Product::kMultiply, Form::kReduced)},
      {"sqr_reduced", "square, fully reduced", "routines", square,
       products(Product::kSquare, Form::kReduced)},
      {"ecm", "ECM ladder step", "ecm", step, ladders(std::nullopt)},
      {"ecm_2048", "the same, 2,048 curves", "ecm", step, ladders(kSmallBatch), kSmallBatch},
      {"rho", "rho walk step", "rho",
       multiply / dlog::WalkCosts(full, true, 1).fastest_depth() + words,
       [=, &random](Placement where) { return walk_rate(full, where, threads, random); }},
  };
}

}  // namespace

Report measure(int words, Processors& processors, Random& random) {
  const auto all = workloads(words, processors.threads(), random);
  Report report{.device = "cpu", .words = words, .ceiling = {}, .rates = {}};
  for (const Workload& workload : all) {
    Demand demand = Demand::unbounded(workload.image, words);
    demand.batch = workload.batch;
    const Placement where = processors.place(demand);
    if (report.rates.empty()) {
      processors.monitor().begin("benchmark", static_cast<double>(all.size()), "rates");
    }
    const double on_cpu = workload.measure({});
    Rate& rate = report.rates.emplace_back(
        Rate{workload.key, workload.description, on_cpu, on_cpu, workload.wide_multiplies});
    if (where.device != nullptr) {
      rate.strategy = where.image->field.name();
      for (const Placement& other : processors.alternatives(workload.image, words)) {
        rate.candidates.push_back({other.image->field.name(), workload.measure(other)});
        if (other.image == where.image) rate.per_second = rate.candidates.back().per_second;
      }
      report.device = where.device->card().name;
      report.ceiling = where.device->card().wide_multiply_ceiling();
    }
    processors.monitor().advance(1);
  }
  return report;
}

}  // namespace limbsmith::bench
