#include "common/ranks.hpp"

#include <algorithm>

#include "api/context.hpp"
#include "cluster/launcher.hpp"
#include "cluster/rank_layout.hpp"
#include "common/signals.hpp"

namespace limbsmith::app {

int Ranks::run(const Program& program, int argc, char** argv) {
  Ranks ranks;  // it ends the job only after an error has been printed
  return app::run(program.name, argc, argv, [&](const Arguments& arguments, Console& console) {
    return ranks.take_part(program, arguments, console);
  });
}

int Ranks::take_part(const Program& program, const Arguments& arguments, Console& console) {
  auto transport = cluster::join(fmt::format("{} ({})", program.name, product_name()));
  if (!transport) return program.body(arguments, console, *this);
  rank_infos_.assign(transport->rank_infos().begin(), transport->rank_infos().end());
  rank_ = transport->rank();
  const auto make_devices = [this, &program, arguments](Monitor& monitor) {
    return std::make_unique<DeviceSelector>(devices_for(program.parse(arguments), monitor));
  };
  const cluster::WorkerConfig worker_config{program.services, make_devices,
                                            [] { return deferred_signal() != 0; }};
  if (rank_ == 0) {
    coordinator_ = std::make_unique<cluster::Coordinator>(std::move(transport), worker_config);
    return program.body(arguments, console, *this);
  }
  const DeferredSignals deferred;  // rank 0 will ask for this rank's work
  cluster::serve(std::move(transport), worker_config);
  return 0;
}

Context Ranks::start(const CommonOptions& options, Monitor& monitor) {
  if (coordinator_) {
    for (const std::string& note : cluster::describe(rank_infos_)) monitor.note(note);
    coordinator_->prepare();
  }
  const auto start_devices = [&](Monitor& own) { return devices_for(options, own); };
  return Context(
      std::make_unique<Context::Internal>(monitor, start_devices, options.seed, coordinator()));
}

DeviceSelector Ranks::devices_for(const CommonOptions& options, Monitor& monitor) const {
  if (rank_infos_.empty()) return {options.device, options.threads, monitor};
  const auto open = [this, named = options.card_given](int index) {
    return gpu::Device::open(named ? index
                                   : cluster::card_of(rank_infos_, rank_, gpu::Device::count()));
  };
  const int threads =
      options.threads_given ? options.threads : cluster::threads_of(rank_infos_, rank_);
  DeviceSelector devices(options.device, threads, monitor, open);
  devices.share_machine_among(static_cast<int>(
      std::ranges::count(rank_infos_, rank_infos_[rank_].host, &cluster::RankInfo::host)));
  return devices;
}

}  // namespace limbsmith::app
