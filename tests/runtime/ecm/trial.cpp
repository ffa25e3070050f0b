#include "ecm/trial.hpp"

#include <cstdlib>
#include <fstream>

#include "gpu/field.hpp"

namespace limbsmith::test {

Trial::Trial(std::vector<ecm::Job> all, const ecm::Plan& plan, DeviceSelector& where,
             const TemporaryFolder* folder, cluster::Coordinator* coordinator)
    : jobs(std::move(all)) {
  static ecm::JobListener nobody;
  for (ecm::Job& job : jobs) {
    if (job.listener == nullptr) job.listener = &nobody;
  }
  const TemporaryFolder own;
  const auto path = (folder != nullptr ? *folder : own) / "save";
  std::optional<ecm::State> state;
  if (folder != nullptr)
    state.emplace(StatePlace{.path = *folder / "state", .work_to_a_save = 0}, "a test");
  ecm::State* const kept = state ? &*state : nullptr;
  ecm::SaveFile save(path, OutputFile::Mode::kNew, "Test", kept);
  Random random(1);
  ecm::Runner(plan, where, random, coordinator).run(jobs, {&save, kept}, [] {});

  std::ifstream file(path);
  for (ecm::SaveLineReader reader(file); const auto line = reader.next();) lines.push_back(*line);
}

ecm::Job Trial::sequel() const {
  ecm::Job job{.n = lines.at(0).number.value, .saved_b1 = lines.at(0).b1};
  for (const ecm::SaveLine& line : lines) job.saved.push_back(line.residue);
  return job;
}

std::vector<std::string> Trial::residues() const {
  std::vector<std::string> texts;
  for (const auto& [number, b1, residue] : lines) {
    texts.push_back(fmt::format("{} {} {}", number.value, residue.curve.text(), residue.x));
  }
  return texts;
}

bool fits(const Integer& n) { return is_built("ecm", gpu::words_needed(n, gpu::Form::kLazy)); }

ecm::Plan one_curve(const Row& row) {
  return {.bounds = {.b1 = std::stoull(row.at("b1")), .b2 = 0},
          .first_sigma = std::stoull(row.at("sigma")),
          .curves = 1};
}

DeviceSelector& one_cpu() {
  static Monitor silent;
  static DeviceSelector cpu(DeviceChoice::parse("cpu"), 1, silent);
  return cpu;
}

}  // namespace limbsmith::test
