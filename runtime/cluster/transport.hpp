#pragma once

// All that a cluster asks of MPI. Every message goes between rank 0 and another rank.

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace limbsmith::cluster {

/// What a rank is, and where it runs. Texts end with a zero.
struct RankInfo {
  std::array<char, 64> program{};  ///< with its version
  std::array<char, 256> host{};
  std::bitset<1024> cores;  ///< that it may use
  int launcher_cores = 0;   ///< how many it could use if mpirun had not bound it, or 0
};

struct Message {
  enum class Kind : std::uint32_t {
    kHeartbeat,
    kLost,  ///< the message pump's own word that a peer is out of reach

    // From the coordinator to a worker. All but an update end its work on the task before.
    kPrepare,
    kTask,
    kUpdate,
    kCancel,
    kStop,
    kLeave,
    kClose,  ///< the last; it has a body if every rank has left

    // From a worker to the coordinator.
    kReply,
    kNote,
    kProgress,
    kFailure,
    kWrongResult,
    kSignalled,
    kStopped,
    kLeft,  ///< the last
  };

  Kind kind = Kind::kHeartbeat;
  int peer = 0;            ///< the receiver of one that goes, and the sender of one that comes
  std::uint64_t task = 0;  ///< the serial number of the task that it is about
  std::string body{};
};

/// Carries messages, in their order between any two ranks. It serves one thread at a time, only
/// close() waits, and a failure is a std::runtime_error.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual std::span<const RankInfo> rank_infos() const = 0;

  virtual void send(Message message) = 0;
  /// Also moves along the messages that are under way, in both directions.
  virtual std::optional<Message> receive() = 0;
  virtual bool under_way() const = 0;

  /// Every rank calls it once no message is under way, or none does.
  virtual void close() = 0;
};

}  // namespace limbsmith::cluster

/// The MPI module's only entry. The caller owns the result.
extern "C" limbsmith::cluster::Transport* limbsmith_connect(
    const limbsmith::cluster::RankInfo* own);
