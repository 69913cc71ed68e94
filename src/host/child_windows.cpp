#include <algorithm>
#include <atomic>

#include <fmt/format.h>

#include "host/child.h"
#include "host/process.h"
#include "host/text.h"
#include "host/win32.h"

// NOLINTBEGIN(performance-no-int-to-ptr): handles are numbers
namespace gputally {
namespace {

Win32Handle checked(HANDLE handle, const char* what) {
  if (handle == nullptr || handle == INVALID_HANDLE_VALUE)
    throw std::system_error(last_win32_error(), what);
  return Win32Handle(handle);
}

Win32Handle make_event() { return checked(::CreateEventW(nullptr, TRUE, FALSE, nullptr), "event"); }

class Pipe : public Channel {
 public:
  explicit Pipe(Win32Handle pipe) : pipe_(std::move(pipe)) {}

  bool send(std::string_view bytes) override {
    OVERLAPPED operation{.hEvent = done_.get()};
    const auto size = static_cast<DWORD>(bytes.size());
    return finish(::WriteFile(pipe_.get(), bytes.data(), size, nullptr, &operation), operation,
                  INFINITE) == bytes.size();
  }

  std::optional<std::size_t> receive(std::span<char> buffer,
                                     std::optional<Instant> deadline) override {
    OVERLAPPED operation{.hEvent = done_.get()};
    const auto size = static_cast<DWORD>(buffer.size());
    return finish(::ReadFile(pipe_.get(), buffer.data(), size, nullptr, &operation), operation,
                  deadline ? static_cast<DWORD>(milliseconds_until(*deadline)) : INFINITE);
  }

  void interrupt() override { ::SetEvent(interrupted_.get()); }

 private:
  std::optional<std::size_t> finish(BOOL is_done, OVERLAPPED& operation, DWORD milliseconds) {
    if (!is_done && ::GetLastError() != ERROR_IO_PENDING) return 0;
    const std::array events{done_.get(), interrupted_.get()};
    const DWORD woken = ::WaitForMultipleObjects(events.size(), events.data(), FALSE, milliseconds);
    if (woken != WAIT_OBJECT_0) ::CancelIoEx(pipe_.get(), &operation);
    if (DWORD length = 0; ::GetOverlappedResult(pipe_.get(), &operation, &length, TRUE))
      return length;
    return woken == WAIT_TIMEOUT ? std::nullopt : std::optional<std::size_t>(0);
  }

  Win32Handle pipe_;
  Win32Handle done_ = make_event();
  Win32Handle interrupted_ = make_event();
};

// Only a named pipe can be waited on. It has one instance, which the child's end takes at once.
std::array<Win32Handle, 2> make_pipe_pair() {
  static std::atomic<unsigned> made = 0;
  constexpr DWORD buffer_bytes = 65536;
  const auto name = fmt::format(R"(\\.\pipe\gputally-{}-{}-{})", ::GetCurrentProcessId(), made++,
                                Clock::now().time_since_epoch().count());
  auto own = checked(
      ::CreateNamedPipeA(name.c_str(),
                         PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                         PIPE_REJECT_REMOTE_CLIENTS, 1, buffer_bytes, buffer_bytes, 0, nullptr),
      "pipe");
  SECURITY_ATTRIBUTES inherited{.nLength = sizeof inherited, .bInheritHandle = TRUE};
  return {std::move(own),
          checked(::CreateFileA(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, &inherited,
                                OPEN_EXISTING, FILE_FLAG_OVERLAPPED, nullptr),
                  "pipe")};
}

// It closes when this process ends. That also ends a child that had not yet begun to run.
HANDLE make_job() {
  Win32Handle job = checked(::CreateJobObjectW(nullptr, nullptr), "job");
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{
      .BasicLimitInformation = {.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE}};
  ::SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job.release();
}

HANDLE spawn(std::string command, std::vector<HANDLE> inherited) {
  static HANDLE job = make_job();
  SIZE_T size = 0;
  ::InitializeProcThreadAttributeList(nullptr, 2, 0, &size);
  std::vector<char> storage(size);
  STARTUPINFOEXW startup{
      .StartupInfo = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES},
      .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage.data())};
  ::InitializeProcThreadAttributeList(startup.lpAttributeList, 2, 0, &size);
  ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              inherited.data(), inherited.size() * sizeof(HANDLE), nullptr,
                              nullptr);
  ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, &job,
                              sizeof job, nullptr, nullptr);
  PROCESS_INFORMATION process{};
  std::wstring line(command.begin(), command.end());
  const BOOL started =
      ::CreateProcessW(to_path(own_executable()).c_str(), line.data(), nullptr, nullptr, TRUE,
                       EXTENDED_STARTUPINFO_PRESENT | DETACHED_PROCESS, nullptr, nullptr,
                       &startup.StartupInfo, &process);
  const auto error = last_win32_error();
  ::DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (!started) throw std::system_error(error, own_executable());
  ::CloseHandle(process.hThread);
  return process.hProcess;
}

}  // namespace

Child::Child(const std::vector<std::string>& arguments) {
  std::string command = "gputally ";
  for (const auto& argument : arguments) command += argument + " ";
  std::vector<Win32Handle> childs_ends;
  std::vector<HANDLE> inherited;
  for (auto& channel : channels_) {
    auto [own, childs] = make_pipe_pair();
    channel = std::make_unique<Pipe>(std::move(own));
    command += fmt::format("{},", reinterpret_cast<std::intptr_t>(childs.get()));
    inherited.push_back(childs.get());
    childs_ends.push_back(std::move(childs));
  }
  process_ = reinterpret_cast<std::intptr_t>(spawn(std::move(command), std::move(inherited)));
}

Child::~Child() {
  kill();
  ::CloseHandle(reinterpret_cast<HANDLE>(process_));
}

void Child::kill() {
  ::TerminateProcess(reinterpret_cast<HANDLE>(process_), 1);
  for (const auto& channel : channels_) channel->interrupt();
}

std::optional<std::string> Child::ending() {
  const std::lock_guard lock(mutex_);
  auto* const process = reinterpret_cast<HANDLE>(process_);
  DWORD status = 0;
  if (::WaitForSingleObject(process, 0) == WAIT_OBJECT_0 && ::GetExitCodeProcess(process, &status))
    ending_ = fmt::format("status {:#x}", status);
  return ending_;
}

Channels become_child(std::string_view last_argument) {
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);  // a dialog would keep it alive
  const auto handles = split(last_argument, ",");
  Channels channels;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const auto number = i < handles.size() ? parse_integer<std::intptr_t>(handles[i]) : 0;
    channels[i] = std::make_unique<Pipe>(Win32Handle(reinterpret_cast<HANDLE>(number.value_or(0))));
  }
  return channels;
}

}  // namespace gputally
// NOLINTEND(performance-no-int-to-ptr)
