#include "cluster/seats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace limbsmith::cluster {

std::string name_of(std::span<const Seat> seats, int rank) {
  return fmt::format("rank {} on {}", rank, seats[rank].host.data());
}

int card_of(std::span<const Seat> seats, int rank, int cards) {
  int earlier = 0;
  for (const Seat& seat : seats.first(rank)) earlier += seat.host == seats[rank].host ? 1 : 0;
  return earlier % std::max(cards, 1);
}

int threads_of(std::span<const Seat> seats, int rank) {
  const Seat& own = seats[rank];
  double share = 0;
  for (std::size_t core = 0; core < own.cores.size(); ++core) {
    if (!own.cores[core]) continue;
    int users = 0;
    for (const Seat& seat : seats) users += seat.cores[core] && seat.host == own.host ? 1 : 0;
    share += 1.0 / users;
  }
  return std::max(1, static_cast<int>(std::lround(share)));
}

std::vector<std::string> describe(std::span<const Seat> seats) {
  std::map<std::string_view, Seat> nodes;  // with the cores of all their ranks
  for (const Seat& seat : seats) {
    nodes.try_emplace(seat.host.data(), seat).first->second.cores |= seat.cores;
  }
  std::vector<std::string> notes{fmt::format("{} ranks on {} node{}", seats.size(), nodes.size(),
                                             nodes.size() == 1 ? "" : "s")};
  for (const auto& [host, node] : nodes) {
    if (static_cast<int>(node.cores.count()) >= node.launcher_cores) continue;
    notes.push_back(fmt::format(
        "mpirun has bound the ranks on {} to {} of its {} cores; --bind-to none gives them all",
        host, node.cores.count(), node.launcher_cores));
    break;
  }
  return notes;
}

}  // namespace limbsmith::cluster
