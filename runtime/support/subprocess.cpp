#include "support/subprocess.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "support/error.hpp"

namespace limbsmith {
namespace {

/// How a child starts.
struct SpawnSettings {
  SpawnSettings(int socket, int errors) {
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, STDIN_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    sigset_t stops;
    sigemptyset(&stops);
    for (const int stop : {SIGINT, SIGTERM, SIGHUP, SIGXCPU}) sigaddset(&stops, stop);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &stops);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  }
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;

  posix_spawn_file_actions_t files{};
  posix_spawnattr_t attributes{};
};

}  // namespace

Subprocess::Subprocess(const std::filesystem::path& program, std::vector<std::string> arguments) {
  const auto require = [&](int error) {
    if (error == 0) return;
    throw Error("{} cannot start: {}", program.string(), std::generic_category().message(error));
  };
  std::array<int, 2> ends{};  // unlike a pipe, a socket can be written without a risk of SIGPIPE
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno);
  socket_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  errors_ = Descriptor(memfd_create("stderr", MFD_CLOEXEC));
  require(errors_.get() >= 0 ? 0 : errno);

  arguments.insert(arguments.begin(), program.string());
  std::vector<char*> argv(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
  const SpawnSettings settings(far_end.get(), errors_.get());
  require(posix_spawn(&id_, argv[0], &settings.files, &settings.attributes, argv.data(), environ));
}

Subprocess::~Subprocess() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void Subprocess::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

bool Subprocess::receive(std::string& output) {
  for (std::array<char, 1 << 14> bytes{};;) {
    const ssize_t size = recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (size <= 0) return size < 0 && (errno == EAGAIN || errno == EINTR);
    output.append(bytes.data(), size);
  }
}

void Subprocess::await_any(std::span<const Subprocess* const> processes) {
  constexpr int kMilliseconds = 50;
  std::vector<pollfd> sockets;
  for (const Subprocess* each : processes) sockets.push_back({each->socket_.get(), POLLIN, 0});
  poll(sockets.data(), sockets.size(), kMilliseconds);
}

std::string Subprocess::failure() {
  int status = 0;  // it stays so if the calling program takes its children's statuses itself
  while (id_ != 0 && waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  id_ = 0;
  if (status == 0) return {};
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(0, pread(errors_.get(), text.data(), text.size(), 0)));
  text.erase(text.find_last_not_of('\n') + 1);
  if (!text.empty()) return text;
  return WIFSIGNALED(status) ? fmt::format("its process was ended by signal {}", WTERMSIG(status))
                             : fmt::format("its process ended with status {}", WEXITSTATUS(status));
}

}  // namespace limbsmith
