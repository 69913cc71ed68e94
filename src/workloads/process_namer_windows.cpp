#include <array>
#include <bit>

#include "host/text.h"
#include "host/win32.h"
#include "workloads/process_namer.h"

namespace gputally {
namespace {

std::string to_utf8(std::wstring_view wide) {
  return from_utf16(std::u16string(wide.begin(), wide.end()));
}

std::string account_name(std::vector<char> sid) {
  std::array<wchar_t, 257> name{};
  std::array<wchar_t, 257> domain{};
  DWORD name_length = name.size();
  DWORD domain_length = domain.size();
  SID_NAME_USE kind{};
  const bool found =
      !sid.empty() && ::LookupAccountSidW(nullptr, sid.data(), name.data(), &name_length,
                                          domain.data(), &domain_length, &kind);
  return found ? to_utf8(name.data()) : "";
}

}  // namespace

Win32Handle open_process(Pid pid) {
  Win32Handle process(
      ::OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(pid)));
  DWORD status = 0;  // a process that has ended can be opened while anyone has a handle to it
  if (process && ::GetExitCodeProcess(process.get(), &status) && status == STILL_ACTIVE)
    return process;
  return nullptr;
}

std::vector<char> sid_of(const Win32Handle& process, TOKEN_INFORMATION_CLASS kind) {
  HANDLE opened = nullptr;
  if (!::OpenProcessToken(process.get(), TOKEN_QUERY, &opened)) return {};
  const Win32Handle token(opened);
  std::array<PSID, 32> answer{};  // TOKEN_USER and TOKEN_OWNER both start with a pointer
  DWORD length = 0;
  if (!::GetTokenInformation(opened, kind, answer.data(), sizeof answer, &length)) return {};
  const char* sid = static_cast<char*>(answer[0]);
  return {sid, sid + ::GetLengthSid(answer[0])};
}

bool is_running(const Path& /*procfs*/, Pid pid) { return open_process(pid) != nullptr; }

// NOLINTNEXTLINE(readability-make-member-function-const): it caches on other systems
std::optional<Description> ProcessNamer::describe(Pid pid, Instant /*now*/) {
  Description process = unknown(pid);
  if (pid == Pid{4}) {  // the kernel, which has no file
    process.workload.process = "System";
    return process;
  }
  const Win32Handle handle = open_process(pid);
  if (!handle) return std::nullopt;

  std::array<wchar_t, 4096> path{};
  if (DWORD length = path.size();
      ::QueryFullProcessImageNameW(handle.get(), 0, path.data(), &length))
    process.workload.process = to_utf8(Path(path.data()).filename().native());
  constexpr std::uint64_t microseconds_from_1601_to_1970 = 11'644'473'600'000'000;
  if (FILETIME start{}, unused{};
      ::GetProcessTimes(handle.get(), &start, &unused, &unused, &unused))
    process.start_time = std::bit_cast<std::uint64_t>(start) / 10 - microseconds_from_1601_to_1970;
  if (settings_.user_label) process.workload.user = account_name(sid_of(handle, TokenUser));
  return process;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): on Linux it needs procfs
std::string ProcessNamer::whole_name(Pid /*pid*/, const std::string& short_name) const {
  return short_name;
}

}  // namespace gputally
