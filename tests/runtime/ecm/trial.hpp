#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ecm/files/save_line.hpp"
#include "ecm/runner.hpp"
#include "harness.hpp"

namespace limbsmith::test {

/// Runs a plan to its end, and reads back the residues that it saved.
struct Trial {
  /// With a `folder`, the run keeps a state there, and goes on from an earlier one's.
  Trial(std::vector<ecm::Job> all, const ecm::Plan& plan, DeviceSelector& where = devices(),
        const TemporaryFolder* folder = nullptr, cluster::Coordinator* coordinator = nullptr);
  Trial(const Integer& n, const ecm::Plan& plan, DeviceSelector& where = devices())
      : Trial(std::vector<ecm::Job>{{n}}, plan, where) {}

  const ecm::Split& split() const { return jobs.front().split; }
  /// A job that resumes all of the residues.
  ecm::Job sequel() const;
  /// Each residue's N, sigma and X.
  std::vector<std::string> residues() const;

  std::vector<ecm::Job> jobs;
  std::vector<ecm::SaveLine> lines;
};

/// Whether the back end under test has a kernel for n.
bool fits(const Integer& n);

/// The one curve of a row of vectors, with stage 1 alone.
ecm::Plan one_curve(const Row& row);

/// One thread, whatever the back end under test.
DeviceSelector& one_cpu();

}  // namespace limbsmith::test
