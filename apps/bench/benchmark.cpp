#include "bench/benchmark.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "batch/gpu_backend.hpp"
#include "bench/field_operations.hpp"
#include "bench/images.hpp"
#include "bench/powers.hpp"
#include "dlog/walks/backend.hpp"
#include "dlog/walks/costs.hpp"
#include "ecm/backends/backend.hpp"
#include "input/expression.hpp"

namespace limbsmith::bench {
namespace {

constexpr std::size_t kSmallBatch = 2048;
constexpr KernelKind kRoutines{"routines"};  // every run of these is checked

/// By the names of their images. The pairing curves' primes come from their parameters.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kFixedModuli{{
    {"Bn254",
     "36*4965661367192848881^4+36*4965661367192848881^3+24*4965661367192848881^2"
     "+6*4965661367192848881+1"},
    {"Bls12_381",
     "0xd201000000010001^2*(0xd201000000010000^4-0xd201000000010000^2+1)/3-0xd201000000010000"},
    {"Secp256k1", "2^256-2^32-977"},
    {"Curve25519", "2^255-19"},
}};

struct Workload {
  std::string key;
  std::string description;
  KernelKind kernel;
  double wide_multiplies;
  std::function<double(Placement)> measure;
  double batch = WorkEstimate::kUnlimited;
};

double multiply_cost(int words) { return 2.0 * words * words; }
double square_cost(int words) { return words * (3.0 * words + 1) / 2; }

std::vector<Workload> kernel_workloads(int words, int threads, Random& random) {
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
    return [=, &random](Placement where) {
      const std::optional<std::size_t> curves = where.on_gpu() ? batch : threads;
      return ecm::ladder_rate(where, threads, roomy, random, curves);
    };
  };
  const double multiply = multiply_cost(words);
  const double square = square_cost(words);
  const double step = 4 * multiply + 4 * square + 2 * words;
  return {
      {"mul", "multiply, lazy", kRoutines, multiply, products(Product::kMultiply, Form::kLazy)},
      {"sqr", "square, lazy", kRoutines, square, products(Product::kSquare, Form::kLazy)},
      {"mul_reduced", "multiply, fully reduced", kRoutines, multiply,
       products(Product::kMultiply, Form::kReduced)},
      {"sqr_reduced", "square, fully reduced", kRoutines, square,
       products(Product::kSquare, Form::kReduced)},
      {"ecm", "ECM ladder step", ecm::kOneNumberKernel, step, ladders(std::nullopt)},
      {"ecm_2048", "the same, 2,048 curves", ecm::kOneNumberKernel, step, ladders(kSmallBatch),
       kSmallBatch},
      {"rho", "rho walk step", dlog::kWalkKernel,
       multiply / dlog::WalkCosts(full, true, 1).fastest_depth() + words,
       [=, &random](Placement where) { return dlog::walk_rate(where, threads, full, random); }},
  };
}

std::vector<Workload> library_workloads(int words, int threads, Random& random) {
  const double power = kWordBits * words * (square_cost(words) + multiply_cost(words) / 5);
  // One run gives the kernels' rate and the call's.
  const auto known = std::make_shared<std::map<std::pair<Moduli, const gpu::Image*>, PowerRates>>();
  const auto powers = [=, &random](Moduli moduli, double PowerRates::*rate) {
    return [=, &random](Placement where) {
      const auto [entry, is_new] = known->try_emplace({moduli, where.image});
      if (is_new) entry->second = power_rates(words, moduli, where, threads, random);
      return entry->second.*rate;
    };
  };
  std::vector<Workload> all{
      {"power", "power, one modulus", batch::kSharedModulusKernel, power,
       powers(Moduli::kShared, &PowerRates::kernels)},
      {"power_call", "the same, whole call", batch::kSharedModulusKernel, power,
       powers(Moduli::kShared, &PowerRates::whole_call)},
      {"power_each", "power, a modulus each", batch::kOwnModuliKernel, power,
       powers(Moduli::kOneEach, &PowerRates::kernels)},
      {"power_each_call", "the same, whole call", batch::kOwnModuliKernel, power,
       powers(Moduli::kOneEach, &PowerRates::whole_call)},
  };
  for (const auto& [name, expression] : kFixedModuli) {
    const Integer n = evaluate(expression);
    if (gpu::words_needed(n, gpu::Form::kReduced) != words) continue;
    const auto products = [=, &random](Product product) {
      return [=, &random](Placement where) {
        return product_rate(product, gpu::Form::kReduced, n, where, threads, random);
      };
    };
    all.push_back({fmt::format("mul_{}", name),
                   fmt::format("multiply, {}", name),
                   {name},
                   multiply_cost(words),
                   products(Product::kMultiply)});
    all.push_back({fmt::format("sqr_{}", name),
                   fmt::format("square, {}", name),
                   {name},
                   square_cost(words),
                   products(Product::kSquare)});
  }
  return all;
}

/// The image that a long job would take, then the others that are asked for.
gpu::Images images_for(const WorkEstimate& work, Strategies strategies, DeviceSelector& devices) {
  const gpu::Card& card = devices.device().card();
  const gpu::Image* const first = devices.ideal_image(work);
  gpu::Images images{&devices.provider().get(*first, work.kernel)};
  for (const gpu::Image* other :
       gpu::candidates(all_images(), work.kernel.name, work.words, card)) {
    if (other == first) continue;
    if (strategies == Strategies::kAll || other->is_embedded_for(card.architecture)) {
      images.push_back(&devices.provider().get(*other, work.kernel));
    }
  }
  return images;
}

}  // namespace

Report measure(Subject subject, int words, Strategies strategies, DeviceSelector& devices,
               Random& random) {
  const auto all = subject == Subject::kKernels
                       ? kernel_workloads(words, devices.threads(), random)
                       : library_workloads(words, devices.threads(), random);
  Report report{.device = "cpu", .words = words, .ceiling = {}, .rates = {}};
  for (const Workload& workload : all) {
    WorkEstimate work = WorkEstimate::on_gpu(workload.kernel, words);
    work.batch = workload.batch;
    const gpu::Images images =
        devices.has_gpu() ? images_for(work, strategies, devices) : gpu::Images();
    const Placement where = devices.place(work);
    if (report.rates.empty()) {
      devices.monitor().begin("benchmark", static_cast<double>(all.size()), "rates");
    }
    const double on_cpu = workload.measure({});
    Rate& rate = report.rates.emplace_back(
        Rate{workload.key, workload.description, on_cpu, on_cpu, workload.wide_multiplies});
    if (where.on_gpu()) {
      for (const gpu::Image* image : images) {
        rate.candidates.push_back({image->field.name(), workload.measure({where.device, image})});
      }
      // A job's kernel is chosen for it. For a bare product, the user may name any strategy.
      const Candidate& shown =
          workload.kernel.name == kRoutines.name
              ? *std::ranges::max_element(rate.candidates, {}, &Candidate::per_second)
              : rate.candidates.front();
      rate.strategy = shown.strategy;
      rate.per_second = shown.per_second;
      report.device = where.device->card().name;
      report.ceiling = where.device->card().wide_multiply_ceiling();
    }
    devices.monitor().advance(1);
  }
  return report;
}

}  // namespace limbsmith::bench
