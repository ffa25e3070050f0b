#include "common/ranks.hpp"

#include <algorithm>

#include "cluster/launcher.hpp"
#include "cluster/seats.hpp"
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
  seats_.assign(transport->seats().begin(), transport->seats().end());
  rank_ = transport->rank();
  const auto equip = [this, &program, arguments](Monitor& monitor) {
    return std::make_unique<Processors>(processors_for(program.parse(arguments), monitor));
  };
  const cluster::Staff staff{program.services, equip, [] { return deferred_signal() != 0; }};
  if (rank_ == 0) {
    crew_ = std::make_unique<cluster::Crew>(std::move(transport), staff);
    return program.body(arguments, console, *this);
  }
  const DeferredSignals deferred;  // rank 0 will ask for this rank's work
  cluster::serve(std::move(transport), staff);
  return 0;
}

Processors Ranks::start(const CommonOptions& options, Monitor& monitor) {
  if (crew_) {
    for (const std::string& note : cluster::describe(seats_)) monitor.note(note);
    crew_->prepare();
  }
  return processors_for(options, monitor);
}

Processors Ranks::processors_for(const CommonOptions& options, Monitor& monitor) const {
  if (seats_.empty()) return {options.device, options.threads, monitor};
  const auto open = [this, named = options.card_given](int index) {
    return gpu::Device::open(named ? index : cluster::card_of(seats_, rank_, gpu::Device::count()));
  };
  const int threads = options.threads_given ? options.threads : cluster::threads_of(seats_, rank_);
  Processors processors(options.device, threads, monitor, open);
  processors.share_machine_among(
      static_cast<int>(std::ranges::count(seats_, seats_[rank_].host, &cluster::Seat::host)));
  return processors;
}

}  // namespace limbsmith::app
