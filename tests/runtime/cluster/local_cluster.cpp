#include "cluster/local_cluster.hpp"

#include "dlog/ranks/request.hpp"
#include "ecm/ranks/request.hpp"

namespace limbsmith::test {
namespace {

struct Network {
  std::vector<cluster::RankInfo> rank_infos;
  std::deque<cluster::Mailbox> mailboxes;
};

class LocalTransport final : public cluster::Transport {
 public:
  LocalTransport(std::shared_ptr<Network> network, int rank)
      : network_(std::move(network)), rank_(rank) {}

  int rank() const override { return rank_; }
  std::span<const cluster::RankInfo> rank_infos() const override { return network_->rank_infos; }
  std::optional<cluster::Message> receive() override { return network_->mailboxes[rank_].take(0); }
  bool under_way() const override { return false; }
  void close() override {}

  void send(cluster::Message message) override {
    const int to = std::exchange(message.peer, rank_);
    network_->mailboxes[to].put(std::move(message));
  }

 private:
  std::shared_ptr<Network> network_;
  int rank_;
};

class TappedChannel final : public cluster::Channel {
 public:
  TappedChannel(cluster::Channel& channel, int rank, const Taps& taps, LocalCluster& cluster)
      : channel_(channel), rank_(rank), taps_(taps), cluster_(cluster) {}

  void reply(std::string body) override {
    cluster_.tapped([&] { taps_.reply(rank_, body); });
    channel_.reply(std::move(body));
  }

  std::optional<std::string> update(double seconds) override {
    auto body = channel_.update(seconds);
    if (body) cluster_.tapped([&] { taps_.update(rank_, *body); });
    return body;
  }

 private:
  cluster::Channel& channel_;
  int rank_;
  const Taps& taps_;
  LocalCluster& cluster_;
};

DeviceChoice device_under_test() {
  return DeviceChoice::parse(devices().gpu_required() ? "gpu" : "cpu");
}

}  // namespace

std::vector<std::unique_ptr<cluster::Transport>> local_network(int ranks) {
  const auto network = std::make_shared<Network>();
  std::vector<std::unique_ptr<cluster::Transport>> ends;
  for (int rank = 0; rank < ranks; ++rank) {
    fmt::format_to(network->rank_infos.emplace_back().host.data(), "node{}", rank);
    network->mailboxes.emplace_back();
    ends.push_back(std::make_unique<LocalTransport>(network, rank));
  }
  return ends;
}

LocalCluster::LocalCluster(int ranks, Taps taps)
    : taps_(std::move(taps)), devices_(device_under_test(), 1, *this) {
  auto ends = local_network(ranks);
  for (int rank = 1; rank < ranks; ++rank) {
    workers_.emplace_back(cluster::serve, std::move(ends[rank]), worker_config_of(rank));
  }
  coordinator_ = std::make_unique<cluster::Coordinator>(std::move(ends[0]), worker_config_of(0));
}

LocalCluster::~LocalCluster() {
  coordinator_.reset();
  for (std::thread& worker : workers_) worker.join();
}

cluster::WorkerConfig LocalCluster::worker_config_of(int rank) {
  cluster::WorkerConfig worker_config{
      {{ecm::kService, ecm::make_service()}, {dlog::kService, dlog::make_service()}},
      [](Monitor& monitor) {
        return std::make_unique<DeviceSelector>(device_under_test(), 1, monitor);
      }};
  for (auto& [message, service] : worker_config.services) {
    service = [this, rank, real = service](std::string_view task, cluster::Channel& channel,
                                           DeviceSelector& devices) {
      std::string body(task);
      tapped([&] { taps_.task(rank, body); });
      TappedChannel tapped_channel(channel, rank, taps_, *this);
      real(body, tapped_channel, devices);
    };
  }
  return worker_config;
}

void LocalCluster::tapped(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  work();
  changed_.notify_all();
}

void LocalCluster::hold_until(const std::function<bool()>& condition) {
  changed_.notify_all();
  EXPECT_TRUE(changed_.wait_for(mutex_, std::chrono::minutes(1), condition));
}

void LocalCluster::stop() {
  stopping_ = true;
  hold_until_stopped();
}

void LocalCluster::hold_until_stopped() {
  hold_until([&] { return stopped_; });
}

bool LocalCluster::stop_requested() {
  const std::scoped_lock lock(mutex_);
  stopped_ = stopping_;
  changed_.notify_all();
  return stopped_;
}

}  // namespace limbsmith::test
