#include "bench/field_operations.hpp"

#include <algorithm>

#include "gpu/launch.hpp"
#include "gpu/timing.hpp"
#include "numbers/cpu_field.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::bench {
namespace {

/// A field that is not positional has one kernel for both forms.
bool is_lazy(Placement where, gpu::Form form) {
  return form == gpu::Form::kLazy && where.image->field.is_positional();
}

/// x * y^repeats, or x^(2^repeats).
Integer chain_end(Product product, const Integer& x, const Integer& y, long repeats,
                  const Integer& n) {
  if (product == Product::kSquare) return power_mod(x, NTL::power2_ZZ(repeats), n);
  return x * power_mod(y, Integer(repeats), n) % n;
}

void require_equal(const Integer& actual, const Integer& expected, const Integer& n) {
  if (actual != expected) throw WrongResult("a chain of products modulo {} differs from GMP's", n);
}

double gpu_rate(Product product, gpu::Form form, const Integer& n, Placement where,
                Random& random) {
  constexpr std::size_t kDistinctValues = 1021;
  constexpr int kSamples = 8;
  RoutineRunner runner(where, product == Product::kSquare ? "mont_sqr" : "mont_mul", form, n);
  const gpu::Field& field = runner.field();
  const auto operands = [&] {
    std::vector<Integer> values(runner.capacity());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = i < kDistinctValues ? random_below(n, random) : values[i - kDistinctValues];
    }
    return field.pack(values);
  };
  const auto xs = operands();
  const auto ys = operands();
  const Integer inverse_radix = NTL::InvMod(field.radix() % n, n);
  const auto value = [&](std::span<const std::uint32_t> packed, std::size_t index) {
    return field.unpack(packed, index) * inverse_radix % n;
  };

  const double chains_a_second = gpu::median_rate([&](long repeats) {
    const auto result = runner.run(xs, ys, 0, static_cast<int>(repeats));
    for (int i = 0; i < kSamples; ++i) {
      const std::size_t at = random() % runner.capacity();
      require_equal(value(result.xs, at),
                    chain_end(product, value(xs, at), value(ys, at), repeats, n), n);
    }
    return result.seconds;
  });
  return chains_a_second * static_cast<double>(runner.capacity());
}

double cpu_rate(Product product, const Integer& n, int threads, Random& random) {
  const Integer x = random_below(n, random);
  const Integer y = random_below(n, random);
  return threads * gpu::median_rate([&](long repeats) {
           std::vector<Integer> ends(threads);
           const Stopwatch stopwatch;
           parallel_for(threads, ends.size(), [&](std::size_t thread) {
             CpuField field(n);
             auto value = field.enter(x);
             const auto factor = field.enter(y);
             for (long i = 0; i < repeats; ++i) {
               product == Product::kSquare ? field.sqr(value, value)
                                           : field.mul(value, value, factor);
             }
             ends[thread] = field.leave(value);
           });
           const double seconds = stopwatch.seconds();
           const Integer expected = chain_end(product, x, y, repeats, n);
           for (const Integer& end : ends) require_equal(end, expected, n);
           return seconds;
         });
}

}  // namespace

RoutineRunner::RoutineRunner(Placement where, const std::string& routine, gpu::Form form,
                             const Integer& n)
    : device_(*where.device),
      field_(where.image->field, is_lazy(where, form) ? form : gpu::Form::kReduced, n),
      kernel_(where, {(is_lazy(where, form) ? routine + "_lazy" : routine).c_str()}) {}

RoutineRunner::Result RoutineRunner::run(std::span<const std::uint32_t> xs,
                                         std::span<const std::uint32_t> ys, std::uint32_t word,
                                         int repeats) {
  const std::size_t threads = field_.threads_for(xs.size() / field_.words());
  const std::size_t words = field_.values_in(kernel_.padded(threads)) * field_.words();
  gpu::Array<std::uint32_t> device_xs(device_, words);
  gpu::Array<std::uint32_t> device_ys(device_, words);
  device_xs.write(xs);
  device_ys.write(ys);
  const double seconds =
      kernel_(threads, field_.parameters(), {device_xs.get(), device_ys.get(), word, repeats});
  return {device_xs.read(0, xs.size()), seconds};
}

double product_rate(Product product, gpu::Form form, const Integer& n, Placement where, int threads,
                    Random& random) {
  return where.on_gpu() ? gpu_rate(product, form, n, where, random)
                        : cpu_rate(product, n, threads, random);
}

}  // namespace limbsmith::bench
