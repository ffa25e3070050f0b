#include "cluster/launcher.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "cluster/rank_layout.hpp"
#include "support/error.hpp"

namespace limbsmith::cluster {
namespace {

constexpr std::string_view kModuleName = "liblimbsmith-mpi.so";
constexpr std::string_view kWayOut = "set LIMBSMITH_MPI=off to run separate copies";

std::string_view variable(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

/// SLURM_NTASKS would not do: a batch script has it too, and is one process.
int launched_ranks() {
  const std::string_view wish = variable("LIMBSMITH_MPI");
  if (wish == "off") return 1;
  if (!wish.empty()) throw Error("LIMBSMITH_MPI can only be 'off', not '{}'", wish);
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const std::string_view text = variable(name);
    int ranks = 0;
    if (std::from_chars(text.begin(), text.end(), ranks).ec == std::errc()) return ranks;
  }
  return 1;
}

/// It is installed beside this library, and built in a folder below it.
std::optional<std::filesystem::path> module_path() {
  Dl_info library{};
  if (dladdr(kModuleName.data(), &library) == 0) return std::nullopt;
  const auto folder = std::filesystem::absolute(library.dli_fname).parent_path();
  for (const auto& path : {folder / kModuleName, folder / "cluster" / kModuleName}) {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) return path;
  }
  return std::nullopt;
}

decltype(RankInfo::cores) cores_of(pid_t process) {
  decltype(RankInfo::cores) cores;
  cpu_set_t allowed;
  if (sched_getaffinity(process, sizeof allowed, &allowed) != 0) return cores;
  for (std::size_t core = 0; core < cores.size(); ++core) cores[core] = CPU_ISSET(core, &allowed);
  return cores;
}

RankInfo own_rank_info(std::string_view program) {
  RankInfo rank_info;
  program.copy(rank_info.program.data(), rank_info.program.size() - 1);
  if (gethostname(rank_info.host.data(), rank_info.host.size() - 1) != 0) {
    throw Error("cannot read this host's name");
  }
  rank_info.cores = cores_of(0);
  if (!variable("OMPI_MCA_orte_bound_at_launch").empty()) {
    rank_info.launcher_cores = static_cast<int>(cores_of(getppid()).count());
  }
  return rank_info;
}

}  // namespace

std::unique_ptr<Transport> join(std::string_view program) {
  const int ranks = launched_ranks();
  if (ranks <= 1) return nullptr;
  const auto path = module_path();
  if (!path) {
    throw Error("{} ranks were started, and this build has no MPI; build with -Dmpi=enabled, or {}",
                ranks, kWayOut);
  }
  // MPI's own plug-ins need its symbols, and it cannot be unloaded.
  void* const module = dlopen(path->c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const entry = module != nullptr ? dlsym(module, "limbsmith_connect") : nullptr;
  if (entry == nullptr) throw Error("cannot load MPI: {}", dlerror());

  const RankInfo own = own_rank_info(program);
  std::unique_ptr<Transport> transport(reinterpret_cast<decltype(&limbsmith_connect)>(entry)(&own));
  const std::span<const RankInfo> rank_infos = transport->rank_infos();
  if (std::ssize(rank_infos) != ranks) {
    transport->close();
    throw Error(
        "{} ranks were started, and MPI connects {}; use the mpirun of the MPI that this was built "
        "with, or srun --mpi=pmix, or {}",
        ranks, rank_infos.size(), kWayOut);
  }
  for (int rank = 1; rank < ranks; ++rank) {
    if (rank_infos[rank].program == rank_infos[0].program) continue;
    transport->close();
    throw Error("{} runs {}, and rank 0 runs {}", name_of(rank_infos, rank),
                rank_infos[rank].program.data(), rank_infos[0].program.data());
  }
  return transport;
}

}  // namespace limbsmith::cluster
