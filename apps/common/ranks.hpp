#pragma once

#include <functional>
#include <limbsmith/context.hpp>
#include <map>
#include <memory>
#include <string>

#include "cluster/coordinator.hpp"
#include "common/command_line.hpp"

namespace limbsmith::app {

/// This process's part in a job: all of it, unless mpirun or srun has started several ranks.
class Ranks {
 public:
  using Services = std::map<char, cluster::Service>;

  /// As app::run. Only rank 0 runs the App, and so has the input, the output and the files. Each
  /// rank does the `services`, and reads its own command line with `parse` to find its devices.
  template <class App, auto parse>
  static int run(const std::string& name, const Services& services, int argc, char** argv) {
    return run({name, services, [](const Arguments& arguments) { return parse(arguments).common; },
                [](const Arguments& arguments, Console& console, Ranks& ranks) {
                  return App(arguments, console, ranks).run();
                }},
               argc, argv);
  }

  /// Null for a single process.
  cluster::Coordinator* coordinator() { return coordinator_.get(); }

  /// For rank 0, once its options are known to be good. The other ranks then start their GPUs.
  Context start(const CommonOptions& options, Monitor& monitor);

 private:
  struct Program {
    std::string name;
    Services services;
    std::function<CommonOptions(const Arguments&)> parse;
    std::function<int(const Arguments&, Console&, Ranks&)> body;
  };

  Ranks() = default;

  static int run(const Program& program, int argc, char** argv);
  int take_part(const Program& program, const Arguments& arguments, Console& console);
  /// With this rank's card and its share of the cores, unless the options name others.
  DeviceSelector devices_for(const CommonOptions& options, Monitor& monitor) const;

  std::vector<cluster::RankInfo> rank_infos_;
  int rank_ = 0;
  std::unique_ptr<cluster::Coordinator> coordinator_;
};

}  // namespace limbsmith::app
