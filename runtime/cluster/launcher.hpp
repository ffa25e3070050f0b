#pragma once

#include <memory>
#include <string_view>

#include "cluster/transport.hpp"

namespace limbsmith::cluster {

/// Connects to the other ranks if mpirun or srun has started several. Otherwise it gives null, and
/// MPI is not even loaded. Throws if there is no MPI to connect with, or the ranks run different
/// programs. A process may call it once.
std::unique_ptr<Transport> join(std::string_view program);

}  // namespace limbsmith::cluster
