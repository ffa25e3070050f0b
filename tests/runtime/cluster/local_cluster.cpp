#include "cluster/local_cluster.hpp"

#include "dlog/ranks/errand.hpp"
#include "ecm/ranks/errand.hpp"

namespace limbsmith::test {
namespace {

struct Network {
  std::vector<cluster::Seat> seats;
  std::deque<cluster::Mailbox> mailboxes;
};

class LocalTransport final : public cluster::Transport {
 public:
  LocalTransport(std::shared_ptr<Network> network, int rank)
      : network_(std::move(network)), rank_(rank) {}

  int rank() const override { return rank_; }
  std::span<const cluster::Seat> seats() const override { return network_->seats; }
  std::optional<cluster::Letter> receive() override { return network_->mailboxes[rank_].take(0); }
  bool under_way() const override { return false; }
  void close() override {}

  void send(cluster::Letter letter) override {
    const int to = std::exchange(letter.peer, rank_);
    network_->mailboxes[to].put(std::move(letter));
  }

 private:
  std::shared_ptr<Network> network_;
  int rank_;
};

class TappedLine final : public cluster::Line {
 public:
  TappedLine(cluster::Line& line, int rank, const Taps& taps, LocalCluster& cluster)
      : line_(line), rank_(rank), taps_(taps), cluster_(cluster) {}

  void reply(std::string body) override {
    cluster_.tapped([&] { taps_.reply(rank_, body); });
    line_.reply(std::move(body));
  }

  std::optional<std::string> remark(double seconds) override {
    auto body = line_.remark(seconds);
    if (body) cluster_.tapped([&] { taps_.remark(rank_, *body); });
    return body;
  }

 private:
  cluster::Line& line_;
  int rank_;
  const Taps& taps_;
  LocalCluster& cluster_;
};

DeviceChoice device_under_test() {
  return DeviceChoice::parse(processors().gpu_required() ? "gpu" : "cpu");
}

}  // namespace

std::vector<std::unique_ptr<cluster::Transport>> local_network(int ranks) {
  const auto network = std::make_shared<Network>();
  std::vector<std::unique_ptr<cluster::Transport>> ends;
  for (int rank = 0; rank < ranks; ++rank) {
    fmt::format_to(network->seats.emplace_back().host.data(), "node{}", rank);
    network->mailboxes.emplace_back();
    ends.push_back(std::make_unique<LocalTransport>(network, rank));
  }
  return ends;
}

LocalCluster::LocalCluster(int ranks, Taps taps)
    : taps_(std::move(taps)), processors_(device_under_test(), 1, *this) {
  auto ends = local_network(ranks);
  for (int rank = 1; rank < ranks; ++rank) {
    helpers_.emplace_back(cluster::serve, std::move(ends[rank]), staff_of(rank));
  }
  crew_ = std::make_unique<cluster::Crew>(std::move(ends[0]), staff_of(0));
}

LocalCluster::~LocalCluster() {
  crew_.reset();
  for (std::thread& helper : helpers_) helper.join();
}

cluster::Staff LocalCluster::staff_of(int rank) {
  cluster::Staff staff{
      {{ecm::kService, ecm::make_service()}, {dlog::kService, dlog::make_service()}},
      [](Monitor& monitor) {
        return std::make_unique<Processors>(device_under_test(), 1, monitor);
      }};
  for (auto& [letter, service] : staff.services) {
    service = [this, rank, real = service](std::string_view order, cluster::Line& line,
                                           Processors& processors) {
      std::string body(order);
      tapped([&] { taps_.order(rank, body); });
      TappedLine tapped_line(line, rank, taps_, *this);
      real(body, tapped_line, processors);
    };
  }
  return staff;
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
