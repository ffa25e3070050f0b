#include "cluster/local_cluster.hpp"
#include "cluster/packing.hpp"
#include "cluster/rank_layout.hpp"

namespace limbsmith::test::cluster_tests {
namespace {

cluster::RankInfo rank_info_on(char host, std::uint64_t cores, int launcher_cores = 0) {
  return {{}, {host}, cores, launcher_cores};
}

TEST(RankInfos, TheRanksOfANodeDivideItsCardsAndCores) {
  const std::vector rank_infos{rank_info_on('a', 0xFF), rank_info_on('b', 0x0F),
                               rank_info_on('a', 0xFF), rank_info_on('b', 0xF0),
                               rank_info_on('b', 0xF0), rank_info_on('b', 0x10)};
  std::string cards;
  std::string threads;
  for (int rank = 0; rank < 6; ++rank) {
    cards += std::to_string(cluster::card_of(rank_infos, rank, 3));
    threads += std::to_string(cluster::threads_of(rank_infos, rank));
    EXPECT_EQ(cluster::card_of(rank_infos, rank, 0), 0);
  }
  EXPECT_EQ(cards, "001120");
  EXPECT_EQ(threads, "444221");
  EXPECT_EQ(cluster::describe(rank_infos), std::vector<std::string>{"6 ranks on 2 nodes"});
  EXPECT_CONTAINS(
      cluster::describe(std::vector{rank_info_on('a', 1, 16), rank_info_on('a', 2, 16)}).back(),
      "on a to 2 of its 16 cores; --bind-to none");
}

TEST(Packing, ValuesComeBackAndNoOtherLengthIsRead) {
  using Values = std::vector<std::optional<Integer>>;
  const Values values{Integer(0), std::nullopt, -NTL::power2_ZZ(100)};
  const std::string bytes = cluster::pack(values);
  EXPECT_TRUE(cluster::unpack<Values>(bytes) == values);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(cluster::unpack<Values>(bytes.substr(0, size)), WrongResult) << size;
  }
  EXPECT_THROW(cluster::unpack<Values>(bytes + "x"), WrongResult);
  EXPECT_THROW(cluster::unpack<Values>(std::string(8, '\x7f')), WrongResult);
}

/// Echoes each task, or fails with it.
cluster::WorkerConfig parrot() {
  const auto echo = [](std::string_view task, cluster::Channel& channel,
                       DeviceSelector& /*devices*/) { channel.reply(std::string(task)); };
  const auto fail = [](std::string_view task, cluster::Channel& /*channel*/,
                       DeviceSelector& /*devices*/) { throw Error("{}", task); };
  return {{{'e', echo}, {'f', fail}}, [](Monitor& monitor) {
            return std::make_unique<DeviceSelector>(DeviceChoice::parse("cpu"), 1, monitor);
          }};
}

std::string next_reply(cluster::Coordinator& coordinator) {
  for (Monitor silent;;) {
    if (const auto reply = coordinator.receive(silent)) return reply->body;
  }
}

TEST(Coordinator, HearsOnlyOfTheLatestOrderAndNamesARankThatFails) {
  auto ends = local_network(2);
  const std::jthread worker(cluster::serve, std::move(ends[1]), parrot());
  cluster::Coordinator coordinator(std::move(ends[0]), parrot());
  for (const int rank : {0, 1}) {
    coordinator.start_task(rank, 'e', "earlier");
    coordinator.start_task(rank, 'e', "later");
    EXPECT_EQ(next_reply(coordinator), "later");
  }
  coordinator.start_task(1, 'f', "the card is on fire");
  EXPECT_EQ(failure_of([&] { next_reply(coordinator); }), "rank 1 on node1: the card is on fire");
}

TEST(Coordinator, EitherSideNamesAPeerThatHasFallenSilent) {
  constexpr double kTimeout = 0.05;
  cluster::Coordinator coordinator(std::move(local_network(2)[0]), parrot(), kTimeout);
  EXPECT_CONTAINS(failure_of([&] { next_reply(coordinator); }), "rank 1 on node1 is lost");
  cluster::MessagePump orphan(std::move(local_network(2)[1]), kTimeout);
  EXPECT_CONTAINS(failure_of([&] { cluster::serve_on(orphan, parrot()); }),
                  "rank 0 on node0 is lost");
}

}  // namespace
}  // namespace limbsmith::test::cluster_tests
