#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "host/child.h"
#include "host/file.h"
#include "host/process.h"
#include "host/text.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it

namespace gputally {
namespace {

constexpr int first_channel = 3;  // the child's descriptor
constexpr int after_channels = first_channel + std::tuple_size_v<Channels>;

class Socket : public Channel {
 public:
  explicit Socket(Descriptor descriptor) : socket_(std::move(descriptor)) {}

  bool send(std::string_view bytes) override {
    while (!bytes.empty()) {
      const auto length = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (length < 0 && errno != EINTR) return false;
      if (length > 0) bytes.remove_prefix(static_cast<std::size_t>(length));
    }
    return true;
  }

  // Waiting in recv itself would also wake whenever the other end reads.
  std::optional<std::size_t> receive(std::span<char> buffer,
                                     std::optional<Instant> deadline) override {
    while (true) {
      pollfd readable{socket_.get(), POLLIN, 0};
      const int ready = ::poll(&readable, 1, deadline ? milliseconds_until(*deadline) : -1);
      if (ready == 0) return std::nullopt;
      const auto length = ready < 0 ? -1 : ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
      if (length >= 0 || errno != EINTR) return std::max<std::ptrdiff_t>(length, 0);
    }
  }

  void interrupt() override { ::shutdown(socket_.get(), SHUT_RDWR); }

 private:
  Descriptor socket_;
};

pid_t spawn(std::vector<std::string> words, std::span<const Descriptor> channels) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (auto& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions{};
  ::posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  for (int target = first_channel; const Descriptor& channel : channels)
    ::posix_spawn_file_actions_adddup2(&actions, channel.get(), target++);

  // In a process group of its own, so that Ctrl-C reaches only the parent.
  posix_spawnattr_t attributes{};
  ::posix_spawnattr_init(&attributes);
  sigset_t none{};
  sigemptyset(&none);
  ::posix_spawnattr_setsigmask(&attributes, &none);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  pid_t pid = 0;
  const auto program = own_executable();
  const int error =
      ::posix_spawn(&pid, program.c_str(), &actions, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), program);
  return pid;
}

}  // namespace

// They are numbered so that placing one channel cannot overwrite the next.
std::array<Descriptor, 2> make_socket_pair() {
  std::array<int, 2> numbers{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, numbers.data()) != 0)
    throw std::system_error(last_error(), "socketpair");
  const std::array made{Descriptor(numbers[0]), Descriptor(numbers[1])};
  std::array<Descriptor, 2> ends;
  for (std::size_t i = 0; i < ends.size(); ++i) {
    ends[i] = Descriptor(::fcntl(made[i].get(), F_DUPFD_CLOEXEC, after_channels));
    if (!ends[i]) throw std::system_error(last_error(), "socketpair");
  }
  return ends;
}

Child::Child(const std::vector<std::string>& arguments) {
  std::vector<Descriptor> childs_ends;
  for (auto& channel : channels_) {
    auto [own, childs] = make_socket_pair();
    channel = std::make_unique<Socket>(std::move(own));
    childs_ends.push_back(std::move(childs));
  }
  std::vector<std::string> words{"gputally"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  words.push_back(std::to_string(first_channel));
  process_ = spawn(std::move(words), childs_ends);
}

Child::~Child() { kill(); }

void Child::kill() {
  const std::lock_guard lock(mutex_);
  // Its whole group, for any program that the library has started.
  if (!ending_) ::kill(-static_cast<pid_t>(process_), SIGKILL);
  if (!ending_) ::kill(static_cast<pid_t>(process_), SIGKILL);
  for (const auto& channel : channels_) channel->interrupt();
}

std::optional<std::string> Child::ending() {
  const std::lock_guard lock(mutex_);
  if (int status = 0; !ending_ && ::waitpid(static_cast<pid_t>(process_), &status, WNOHANG) != 0) {
    ending_ = WIFSIGNALED(status) ? "signal " + std::to_string(WTERMSIG(status))
                                  : "status " + std::to_string(WEXITSTATUS(status));
  }
  return ending_;
}

Channels become_child(std::string_view last_argument) {
  // A child that cannot be killed must not hold the parent's port or pipes.
  for (const unsigned number : list_numbered("/dev/fd", "")) {
    if (number >= after_channels) ::close(static_cast<int>(number));
  }
  const rlimit no_core{};  // a card that crashes each retry would fill the disk
  ::setrlimit(RLIMIT_CORE, &no_core);

  Channels channels;
  int number = parse_integer<int>(last_argument).value_or(-after_channels);
  for (auto& channel : channels) {
    ::fcntl(number, F_SETFD, FD_CLOEXEC);
    channel = std::make_unique<Socket>(Descriptor(number++));
  }
  return channels;
}

}  // namespace gputally
