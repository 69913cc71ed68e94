// The command's parent is a keeper: a copy of this process from before it had changed anything.
// Orphans pass to the keeper, so all that the command starts descends from it, and nothing else
// does.

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>

#include "host/procstat.h"
#else
#include "host/bsd_process.h"
#endif

#include "host/caught_signals.h"
#include "host/child.h"
#include "host/signals.h"
#include "host/wrapped_command.h"

namespace gputally {
namespace {

// The keeper's last word.
struct Outcome {
  int wait_status = 0;
  int start_error = 0;
  Seconds lasted{};
  bool has_left_processes = false;
};

template <class Message>
void tell(const Descriptor& line, const Message& message) {
  ::send(line.get(), &message, sizeof message, MSG_NOSIGNAL);
}

template <class Message>
std::optional<Message> hear(const Descriptor& line) {
  Message message{};
  if (::recv(line.get(), &message, sizeof message, MSG_WAITALL) != sizeof message)
    return std::nullopt;
  return message;
}

// Returns its pid. The line that tells of a failure closes when the program begins.
pid_t launch(std::vector<std::string>& words, const sigset_t& mask, Outcome& outcome) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (auto& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  auto [ours, commands] = make_socket_pair();
  const pid_t pid = ::fork();
  if (pid == 0) {
    ::pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    ::execvp(arguments.front(), arguments.data());
    tell(commands, errno);
    ::_exit(wrapper_failure_status);
  }
  const int fork_error = errno;
  commands = Descriptor();
  outcome.start_error = pid < 0 ? fork_error : hear<int>(ours).value_or(0);
  return pid;
}

[[noreturn]] void keep(std::vector<std::string>& words, const Descriptor& line) {
  sigset_t all{};
  sigset_t inherited{};
  sigfillset(&all);
  sigdelset(&all, SIGTSTP);
  ::pthread_sigmask(SIG_BLOCK, &all, &inherited);
#ifdef __linux__
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
  if (!hear<bool>(line)) ::_exit(0);

  Outcome outcome;
  const Instant began = Clock::now();
  const pid_t command = launch(words, inherited, outcome);
  tell(line, command);
  while (command > 0 && ::wait(&outcome.wait_status) != command && errno != ECHILD) {
  }
  outcome.lasted = Clock::now() - began;
  pid_t ended = 0;
  do {
    ended = ::waitpid(-1, nullptr, WNOHANG);
  } while (ended > 0);
  outcome.has_left_processes = ended == 0;
  tell(line, outcome);
  hear<bool>(line);  // what is left stays in the tree until it has been measured
  ::_exit(0);
}

CommandEnding ending_of(const Outcome& outcome) {
  const int signal = WIFSIGNALED(outcome.wait_status) ? WTERMSIG(outcome.wait_status) : 0;
  int status = signal == 0 ? WEXITSTATUS(outcome.wait_status) : 128 + signal;
  if (outcome.start_error != 0) status = outcome.start_error == ENOENT ? 127 : 126;
  return {status,
          signal,
          {outcome.start_error, std::generic_category()},
          outcome.lasted,
          outcome.has_left_processes};
}

std::optional<Pid> parent_of([[maybe_unused]] const Path& procfs, Pid pid) {
#ifdef __linux__
  if (const auto stat = read_stat(procfs, pid)) return stat->parent;
#else
  if (const auto process = bsd_process(pid)) return Pid{process->pbi_ppid};
#endif
  return std::nullopt;
}

}  // namespace

struct WrappedCommand::State {
  // The terminal sends the first two to the command as well. A closed pipe must not end the report.
  CaughtSignals signals{SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
  Descriptor line;
  pid_t keeper = 0;
  pid_t command = 0;
};

WrappedCommand::WrappedCommand(std::vector<std::string> words) {
  auto [ours, keepers] = make_socket_pair();
  const pid_t keeper = ::fork();
  if (keeper < 0) throw std::system_error(last_error(), "cannot start a process");
  if (keeper == 0) {
    ours = Descriptor();
    keep(words, keepers);
  }
  state_ = std::make_unique<State>();
  state_->line = std::move(ours);
  state_->keeper = keeper;
}

WrappedCommand::~WrappedCommand() = default;

// A signal that came while we were getting ready was meant for a command that did not exist yet.
void WrappedCommand::start() {
  if (const int signal = state_->signals.wait(-1, Clock::now()).signal)
    exit_as({.status = 128 + signal, .signal = signal});
  tell(state_->line, true);
  state_->command = hear<pid_t>(state_->line).value_or(0);
}

std::optional<CommandEnding> WrappedCommand::wait_until(Instant deadline) {
  while (true) {
    const auto [signal, has_ended] = state_->signals.wait(state_->line.get(), deadline);
    if (has_ended) break;
    if (signal == 0) return std::nullopt;
    if (signal != SIGINT && signal != SIGQUIT && signal != SIGPIPE && state_->command > 0)
      ::kill(state_->command, signal);
  }
  const auto outcome = hear<Outcome>(state_->line);
  if (!outcome) throw std::runtime_error("the process that waited for the command was killed");
  return ending_of(*outcome);
}

bool WrappedCommand::includes(const Path& procfs, Pid pid) const {
  return descends_from(procfs, pid, Pid{static_cast<std::uint32_t>(state_->keeper)});
}

void exit_as(const CommandEnding& ending) {
  if (ending.signal == SIGINT) {
    std::signal(SIGINT, SIG_DFL);
    const sigset_t none{};
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
    std::raise(SIGINT);
  }
  exit_now(ending.status);
}

// A parent may end just as it is read. Its children then have another, so the line is tried twice.
bool descends_from(const Path& procfs, Pid pid, Pid ancestor) {
  constexpr int most_generations = 256;
  for (int attempt = 0; attempt < 2; ++attempt) {
    std::optional<Pid> next = pid;
    for (int generation = 0; next > Pid{1} && generation < most_generations; ++generation) {
      next = parent_of(procfs, *next);
      if (next == ancestor) return true;
    }
    if (next) break;
  }
  return false;
}

}  // namespace gputally
