#include "support/child_processes.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <list>
#include <system_error>
#include <vector>

#include "support/error.hpp"

namespace limbsmith {
namespace {

/// Does every `step`-th task from `first` on, and writes each answer to a pipe.
class Child {
 public:
  Child(std::string_view name, const ChildWork& work, std::size_t first, std::size_t step,
        std::size_t count)
      : name_(name), work_(work), next_(first), step_(step), count_(count) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start(errno);
    const pid_t parent = getpid();
    id_ = fork();
    if (id_ == 0) serve(parent, ends[1]);
    const int cause = errno;
    close(ends[1]);
    answers_ = ends[0];
    if (id_ > 0) return;
    close(answers_);
    fail_to_start(cause);
  }

  ~Child() {
    if (id_ > 0) kill(id_, SIGKILL);
    reap();
    close(answers_);
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  int descriptor() const { return answers_; }
  bool finished() const { return next_ >= count_; }

  /// Hands over the answers that have come. The descriptor must be ready.
  void receive() {
    std::array<char, 4096> bytes{};
    const ssize_t size = read(answers_, bytes.data(), bytes.size());
    if (size < 0 && errno == EINTR) return;
    if (size <= 0) {
      const int status = reap();
      throw ChildLost("{} failed: its process {}", name_,
                      WIFSIGNALED(status) ? fmt::format("was ended by signal {}", WTERMSIG(status))
                                          : "gave up, perhaps for lack of memory");
    }
    for (const char byte : std::string_view(bytes.data(), size)) {
      if (byte != '\n') {
        line_ += byte;
        continue;
      }
      work_.on_answer(std::exchange(next_, next_ + step_), std::exchange(line_, {}));
    }
  }

 private:
  /// The child must never return to the parent's code, nor run its destructors.
  [[noreturn]] void serve(pid_t parent, int pipe) const {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const int stop : {SIGINT, SIGTERM, SIGHUP, SIGXCPU}) {
      std::signal(stop, SIG_IGN);  // the parent decides when to stop
    }
    std::signal(SIGABRT, [](int /*signal*/) { _exit(1); });  // GMP aborts for lack of memory
    try {
      for (std::size_t index = next_; index < count_ && getppid() == parent; index += step_) {
        const std::string line = work_.task(index) + '\n';
        if (write(pipe, line.data(), line.size()) != std::ssize(line)) break;
      }
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }

  int reap() {
    int status = 0;
    while (id_ > 0 && waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
    id_ = 0;
    return status;
  }

  [[noreturn]] void fail_to_start(int cause) const {
    throw Error("{} cannot start a process: {}", name_, std::generic_category().message(cause));
  }

  std::string_view name_;
  const ChildWork& work_;
  std::size_t next_;
  std::size_t step_;
  std::size_t count_;
  pid_t id_ = 0;
  int answers_ = -1;
  std::string line_;
};

}  // namespace

void run_in_children(std::string_view name, int processes, std::size_t count,
                     const ChildWork& work) {
  constexpr int kPollMilliseconds = 100;
  const std::size_t step = std::min<std::size_t>(processes, count);
  std::list<Child> children;
  for (std::size_t first = 0; first < step; ++first) {
    children.emplace_back(name, work, first, step, count);
  }
  while (!children.empty()) {
    work.while_waiting();
    std::vector<pollfd> pipes;
    for (const Child& child : children) pipes.push_back({child.descriptor(), POLLIN, 0});
    poll(pipes.data(), pipes.size(), kPollMilliseconds);
    auto pipe = pipes.begin();
    for (Child& child : children) {
      if (pipe++->revents != 0) child.receive();
    }
    children.remove_if([](const Child& child) { return child.finished(); });
  }
}

}  // namespace limbsmith
