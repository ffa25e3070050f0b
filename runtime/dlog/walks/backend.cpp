#include "dlog/walks/backend.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "gpu/launch.hpp"
#include "kernels/rho/args.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace limbsmith::dlog {

Label LaunchOutput::label(std::size_t index) const {
  Label label{};
  std::memcpy(&label, &records[index * record_words(words)], sizeof label);
  return label;
}

void LaunchOutput::verify(std::size_t index, const Plan& plan) const {
  if (from_words(point(index)) == plan.point_at(label(index).path)) return;
  throw WrongResult("a walk modulo {} is not where its steps lead", plan.problem().modulus);
}

std::size_t walks_to_fill(Placement where, int threads) {
  if (!where.on_gpu()) return kWalksToAGroup * (1 + divide_up(threads, 8));
  const std::size_t threads_in_all = gpu::Launcher(where, kAdvanceEntry).resident_threads();
  const std::size_t groups = threads_in_all / kWalksToAGroup / where.image->field.lanes;
  return kWalksToAGroup * std::max<std::size_t>(groups, 1);
}

std::unique_ptr<Backend> make_backend(const Integer& n, const Multisets& multisets,
                                      BackendSize size, Placement where, int threads) {
  return where.on_gpu() ? make_gpu_backend(n, multisets, size, where)
                        : make_cpu_backend(n, multisets, size, threads);
}

int count_bits(std::span<const Label> labels) {
  std::uint64_t all = 0;
  for (const Label& label : labels) {
    for (const std::uint64_t count : label.path.counts) all |= count;
  }
  return static_cast<int>(std::bit_width(all));
}

}  // namespace limbsmith::dlog
