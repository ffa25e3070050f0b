#include "ecm/backends/backend.hpp"

namespace limbsmith::ecm {

void CurveBatch::add(const Integer& n, std::uint32_t first_sigma, std::size_t count) {
  owners.insert(owners.end(), count, moduli.size());
  moduli.push_back(n);
  for (std::size_t i = 0; i < count; ++i) sigmas.push_back(first_sigma + i);
}

std::unique_ptr<Backend> make_backend(Placement where, int threads) {
  if (!where.on_gpu()) return make_cpu_backend(threads);
  return with_spot_checks(make_gpu_backend(where, threads));
}

}  // namespace limbsmith::ecm
