// The command runs in a job, which all that it starts joins too.

#include "host/signals.h"
#include "host/win32.h"
#include "host/wrapped_command.h"

namespace gputally {
namespace {

// Each program splits its own command line, so the command gets its part of ours as it was typed.
std::wstring line_after_dashes() {
  const std::wstring line = ::GetCommandLineW();
  bool is_quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == L'"') is_quoted = !is_quoted;
    if (!is_quoted && line.compare(at, 4, L" -- ") == 0)
      return line.substr(line.find_first_not_of(L' ', at + 3));
  }
  return {};
}

}  // namespace

struct WrappedCommand::State {
  Win32Handle job{::CreateJobObjectW(nullptr, nullptr)};
  Win32Handle process;
  std::error_code start_error;
  Instant began;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): other systems use them
WrappedCommand::WrappedCommand(std::vector<std::string> /*words*/)
    : state_(std::make_unique<State>()) {
  if (!state_->job) throw std::system_error(last_win32_error(), "cannot make a job");
}

WrappedCommand::~WrappedCommand() = default;

void WrappedCommand::start() {
  catch_stop_requests();  // the console sends Ctrl-C to the command as well
  std::wstring line = line_after_dashes();
  STARTUPINFOW startup{.cb = sizeof startup};
  PROCESS_INFORMATION process{};
  if (::CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr,
                       nullptr, &startup, &process) == FALSE) {
    state_->start_error = last_win32_error();
    return;
  }
  state_->process.reset(process.hProcess);
  ::AssignProcessToJobObject(state_->job.get(), process.hProcess);
  state_->began = Clock::now();
  ::ResumeThread(Win32Handle(process.hThread).get());
}

std::optional<CommandEnding> WrappedCommand::wait_until(Instant deadline) {
  if (const std::error_code error = state_->start_error) {
    const bool is_absent =
        error.value() == ERROR_FILE_NOT_FOUND || error.value() == ERROR_PATH_NOT_FOUND;
    return {{.status = is_absent ? 127 : 126, .start_error = error}};
  }
  const auto patience = static_cast<DWORD>(milliseconds_until(deadline));
  if (::WaitForSingleObject(state_->process.get(), patience) == WAIT_TIMEOUT) return std::nullopt;
  const Seconds lasted = Clock::now() - state_->began;
  DWORD status = 0;
  ::GetExitCodeProcess(state_->process.get(), &status);
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION members{};
  ::QueryInformationJobObject(state_->job.get(), JobObjectBasicAccountingInformation, &members,
                              sizeof members, nullptr);
  return {{.status = static_cast<int>(status),
           .lasted = lasted,
           .has_left_processes = members.ActiveProcesses > 0}};
}

bool WrappedCommand::includes(const Path& /*procfs*/, Pid pid) const {
  const Win32Handle process(
      ::OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(pid)));
  BOOL is_member = FALSE;
  return process && ::IsProcessInJob(process.get(), state_->job.get(), &is_member) != FALSE &&
         is_member != FALSE;
}

void exit_as(const CommandEnding& ending) { exit_now(ending.status); }

}  // namespace gputally
