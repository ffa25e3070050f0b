#pragma once

// How the ranks of a node divide its cards and cores.

#include <span>
#include <string>
#include <vector>

#include "cluster/transport.hpp"

namespace limbsmith::cluster {

/// "rank 3 on node7"
std::string name_of(std::span<const RankInfo> rank_infos, int rank);

/// The ranks of a node take the `cards` that they see in turn. 0 if there are none.
int card_of(std::span<const RankInfo> rank_infos, int rank, int cards);

/// Each core counts in equal parts for the ranks that may use it. At least 1.
int threads_of(std::span<const RankInfo> rank_infos, int rank);

/// What the user should know: the size of the job, and whether mpirun has left cores unused.
std::vector<std::string> describe(std::span<const RankInfo> rank_infos);

}  // namespace limbsmith::cluster
