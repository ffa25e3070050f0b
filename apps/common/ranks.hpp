#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "cluster/crew.hpp"
#include "common/command_line.hpp"

namespace limbsmith::app {

/// This process's part in a job: all of it, unless mpirun or srun has started several ranks.
class Ranks {
 public:
  /// What an app adds to `run`.
  struct Program {
    std::string name;
    std::map<char, cluster::Service> services;
    /// Each rank reads its own command line for these, once rank 0 has accepted its own.
    std::function<CommonOptions(const Arguments&)> parse;
    /// Runs on rank 0 alone, which has the input, the output and the files.
    std::function<int(const Arguments&, Console&, Ranks&)> body;
  };

  static int run(const Program& program, int argc, char** argv);

  /// Null for a single process.
  cluster::Crew* crew() { return crew_.get(); }

  /// For rank 0, once its options are known to be good. The other ranks then start their GPUs.
  Processors start(const CommonOptions& options, Monitor& monitor);

 private:
  Ranks() = default;

  int take_part(const Program& program, const Arguments& arguments, Console& console);
  /// With this rank's card and its share of the cores, unless the options name others.
  Processors processors_for(const CommonOptions& options, Monitor& monitor) const;

  std::vector<cluster::Seat> seats_;
  int rank_ = 0;
  std::unique_ptr<cluster::Crew> crew_;
};

}  // namespace limbsmith::app
