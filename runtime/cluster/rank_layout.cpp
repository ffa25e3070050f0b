#include "cluster/rank_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace limbsmith::cluster {

std::string name_of(std::span<const RankInfo> rank_infos, int rank) {
  return fmt::format("rank {} on {}", rank, rank_infos[rank].host.data());
}

int card_of(std::span<const RankInfo> rank_infos, int rank, int cards) {
  int earlier = 0;
  for (const RankInfo& rank_info : rank_infos.first(rank))
    earlier += rank_info.host == rank_infos[rank].host ? 1 : 0;
  return earlier % std::max(cards, 1);
}

int threads_of(std::span<const RankInfo> rank_infos, int rank) {
  const RankInfo& own = rank_infos[rank];
  double share = 0;
  for (std::size_t core = 0; core < own.cores.size(); ++core) {
    if (!own.cores[core]) continue;
    int users = 0;
    for (const RankInfo& rank_info : rank_infos)
      users += rank_info.cores[core] && rank_info.host == own.host ? 1 : 0;
    share += 1.0 / users;
  }
  return std::max(1, static_cast<int>(std::lround(share)));
}

std::vector<std::string> describe(std::span<const RankInfo> rank_infos) {
  std::map<std::string_view, RankInfo> nodes;  // with the cores of all their ranks
  for (const RankInfo& rank_info : rank_infos) {
    nodes.try_emplace(rank_info.host.data(), rank_info).first->second.cores |= rank_info.cores;
  }
  std::vector<std::string> notes{fmt::format("{} ranks on {} node{}", rank_infos.size(),
                                             nodes.size(), nodes.size() == 1 ? "" : "s")};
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
