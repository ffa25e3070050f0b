// The only file that calls MPI. It is a module of its own, which only a launched job loads.

#include <mpi.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "cluster/transport.hpp"

namespace limbsmith::cluster {
namespace {

constexpr int kTag = 0;
constexpr std::size_t kMostBytesToAPiece = 1 << 24;  // MPI counts bytes in an int

void check(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  const bool known = MPI_Error_string(status, text.data(), &length) == MPI_SUCCESS;
  throw std::runtime_error(std::string("MPI could not ") + action + ": " +
                           (known ? text.data() : "it gives no cause"));
}

struct Header {
  std::uint64_t task;
  Message::Kind kind;
  std::uint32_t is_last;
};

/// Part of a message on its way.
class Piece {
 public:
  explicit Piece(std::size_t size)
      : size_(size), data_(std::make_unique_for_overwrite<char[]>(size)) {}

  /// MPI may use the memory of an unfinished transfer until the process ends.
  ~Piece() {
    if (request != MPI_REQUEST_NULL) std::ignore = data_.release();
  }

  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;

  char* data() const { return data_.get(); }
  int size() const { return static_cast<int>(size_); }

  bool done() {
    int done = 0;
    check(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "carry a message");
    return done != 0;
  }

  MPI_Request request = MPI_REQUEST_NULL;

 private:
  std::size_t size_;
  std::unique_ptr<char[]> data_;
};

class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(const RankInfo& own) {
    int provided = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided), "start");
    if (provided < MPI_THREAD_SERIALIZED) throw std::runtime_error("this MPI allows no threads");
    check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "set its error handler");
    int size = 0;
    check(MPI_Comm_size(MPI_COMM_WORLD, &size), "count the ranks");
    check(MPI_Comm_rank(MPI_COMM_WORLD, &rank_), "give this rank's number");
    rank_infos_.resize(size);
    check(MPI_Allgather(&own, sizeof own, MPI_BYTE, rank_infos_.data(), sizeof own, MPI_BYTE,
                        MPI_COMM_WORLD),
          "introduce the ranks");
  }

  int rank() const override { return rank_; }
  std::span<const RankInfo> rank_infos() const override { return rank_infos_; }
  bool under_way() const override { return !going_.empty() || !coming_.empty(); }
  void close() override { check(MPI_Finalize(), "finish"); }

  void send(Message message) override {
    std::string_view rest = message.body;
    do {
      const std::string_view part = rest.substr(0, kMostBytesToAPiece);
      rest.remove_prefix(part.size());
      const Header header{message.task, message.kind, rest.empty()};
      Piece& piece = going_[message.peer].emplace_back(sizeof header + part.size());
      std::memcpy(piece.data(), &header, sizeof header);
      part.copy(piece.data() + sizeof header, part.size());
      check(MPI_Isend(piece.data(), piece.size(), MPI_BYTE, message.peer, kTag, MPI_COMM_WORLD,
                      &piece.request),
            "send a message");
    } while (!rest.empty());
  }

  std::optional<Message> receive() override {
    if (whole_.empty()) {
      while (accept_piece()) continue;
      retire(going_, [](int /*peer*/, const Piece& /*piece*/) {});
      retire(coming_, [&](int peer, const Piece& piece) { assemble(peer, piece); });
    }
    if (whole_.empty()) return std::nullopt;
    Message message = std::move(whole_.front());
    whole_.pop_front();
    return message;
  }

 private:
  using Pieces = std::map<int, std::deque<Piece>>;  // by peer

  bool accept_piece() {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status{};
    check(MPI_Improbe(MPI_ANY_SOURCE, kTag, MPI_COMM_WORLD, &found, &message, &status),
          "look for a message");
    if (found == 0) return false;
    int size = 0;
    check(MPI_Get_count(&status, MPI_BYTE, &size), "measure a message");
    if (size < int{sizeof(Header)}) throw std::runtime_error("a message is cut short");
    Piece& piece = coming_[status.MPI_SOURCE].emplace_back(size);
    check(MPI_Imrecv(piece.data(), size, MPI_BYTE, &message, &piece.request), "receive a message");
    return true;
  }

  static void retire(Pieces& all, const auto& use) {
    for (auto entry = all.begin(); entry != all.end();) {
      auto& [peer, pieces] = *entry;
      for (; !pieces.empty() && pieces.front().done(); pieces.pop_front())
        use(peer, pieces.front());
      entry = pieces.empty() ? all.erase(entry) : std::next(entry);
    }
  }

  void assemble(int peer, const Piece& piece) {
    Header header{};
    std::memcpy(&header, piece.data(), sizeof header);
    std::string& body = bodies_[peer];
    body.append(piece.data() + sizeof header, piece.size() - sizeof header);
    if (header.is_last == 0) return;
    whole_.push_back({header.kind, peer, header.task, std::move(body)});
    bodies_.erase(peer);
  }

  int rank_ = 0;
  std::vector<RankInfo> rank_infos_;
  Pieces going_;
  Pieces coming_;
  std::map<int, std::string> bodies_;  // of messages that lack pieces
  std::deque<Message> whole_;
};

}  // namespace
}  // namespace limbsmith::cluster

limbsmith::cluster::Transport* limbsmith_connect(const limbsmith::cluster::RankInfo* own) {
  return std::make_unique<limbsmith::cluster::MpiTransport>(*own).release();
}
