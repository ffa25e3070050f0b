#include "cluster/local_cluster.hpp"
#include "cluster/packing.hpp"
#include "cluster/seats.hpp"

namespace limbsmith::test {
namespace {

cluster::Seat seat_on(char host, std::uint64_t cores, int launcher_cores = 0) {
  return {{}, {host}, cores, launcher_cores};
}

TEST(Seats, TheRanksOfANodeDivideItsCardsAndCores) {
  const std::vector seats{seat_on('a', 0xFF), seat_on('b', 0x0F), seat_on('a', 0xFF),
                          seat_on('b', 0xF0), seat_on('b', 0xF0), seat_on('b', 0x10)};
  std::string cards;
  std::string threads;
  for (int rank = 0; rank < 6; ++rank) {
    cards += std::to_string(cluster::card_of(seats, rank, 3));
    threads += std::to_string(cluster::threads_of(seats, rank));
    EXPECT_EQ(cluster::card_of(seats, rank, 0), 0);
  }
  EXPECT_EQ(cards, "001120");
  EXPECT_EQ(threads, "444221");
  EXPECT_EQ(cluster::describe(seats), std::vector<std::string>{"6 ranks on 2 nodes"});
  EXPECT_CONTAINS(cluster::describe(std::vector{seat_on('a', 1, 16), seat_on('a', 2, 16)}).back(),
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

/// Echoes each order, or fails with it.
cluster::Staff parrot() {
  const auto echo = [](std::string_view order, cluster::Line& line, Processors& /*processors*/) {
    line.reply(std::string(order));
  };
  const auto fail = [](std::string_view order, cluster::Line& /*line*/,
                       Processors& /*processors*/) { throw Error("{}", order); };
  return {{{'e', echo}, {'f', fail}}, [](Monitor& monitor) {
            return std::make_unique<Processors>(DeviceChoice::parse("cpu"), 1, monitor);
          }};
}

std::string next_reply(cluster::Crew& crew) {
  for (Monitor silent;;) {
    if (const auto reply = crew.receive(silent)) return reply->body;
  }
}

TEST(Crew, HearsOnlyOfTheLatestOrderAndNamesARankThatFails) {
  auto ends = local_network(2);
  const std::jthread helper(cluster::serve, std::move(ends[1]), parrot());
  cluster::Crew crew(std::move(ends[0]), parrot());
  for (const int rank : {0, 1}) {
    crew.order(rank, 'e', "earlier");
    crew.order(rank, 'e', "later");
    EXPECT_EQ(next_reply(crew), "later");
  }
  crew.order(1, 'f', "the card is on fire");
  EXPECT_EQ(failure_of([&] { next_reply(crew); }), "rank 1 on node1: the card is on fire");
}

TEST(Crew, EitherSideNamesAPeerThatHasFallenSilent) {
  constexpr double kPatience = 0.05;
  cluster::Crew crew(std::move(local_network(2)[0]), parrot(), kPatience);
  EXPECT_CONTAINS(failure_of([&] { next_reply(crew); }), "rank 1 on node1 is lost");
  cluster::Post orphan(std::move(local_network(2)[1]), kPatience);
  EXPECT_CONTAINS(failure_of([&] { cluster::serve_on(orphan, parrot()); }),
                  "rank 0 on node0 is lost");
}

}  // namespace
}  // namespace limbsmith::test
