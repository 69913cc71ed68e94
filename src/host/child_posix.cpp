#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "host/child.h"

namespace gputally {

Child::Child(std::vector<std::string> command) {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw std::system_error(last_error(), "pipe");
  pipe_ = Descriptor(ends[0]);
  const Descriptor childs_end(ends[1]);
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (auto& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  std::array<char*, 1> no_environment{};
  posix_spawn_file_actions_t actions{};
  ::posix_spawn_file_actions_init(&actions);
  for (const int target : {STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_adddup2(&actions, childs_end.get(), target);
  const int error = ::posix_spawn(&pid_, arguments[0], &actions, nullptr, arguments.data(),
                                  no_environment.data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
}

Child::~Child() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

std::optional<Child::Outcome> Child::wait_until(Instant deadline) {
  constexpr std::size_t kept_bytes = 4096;
  for (Instant now = Clock::now(); now < deadline; now = Clock::now()) {
    pollfd readable{pipe_.get(), POLLIN, 0};
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(deadline - now);
    if (::poll(&readable, 1, static_cast<int>(wait.count())) <= 0) continue;
    std::array<char, kept_bytes> buffer{};
    const auto length = ::read(pipe_.get(), buffer.data(), buffer.size());
    if (length > 0) {
      output_.append(buffer.data(), static_cast<std::size_t>(length));
      output_.erase(0, output_.size() - std::min(output_.size(), kept_bytes));
      continue;
    }
    int status = 0;
    ::waitpid(std::exchange(pid_, 0), &status, 0);
    return Outcome{status == 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0, std::move(output_)};
  }
  return std::nullopt;
}

void end_this_process_after(Seconds limit) { ::alarm(static_cast<unsigned>(limit.count()) + 1); }

}  // namespace gputally
