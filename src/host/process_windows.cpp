#include <fcntl.h>
#include <io.h>

#include <array>
#include <bit>

#include "host/process.h"
#include "host/win32.h"

// After windows.h.
#include <psapi.h>

namespace gputally {

void add_memory(ProcessUsage& usage) {
  PROCESS_MEMORY_COUNTERS memory{};
  if (!::GetProcessMemoryInfo(::GetCurrentProcess(), &memory, sizeof memory)) return;
  usage.resident_bytes = static_cast<double>(memory.WorkingSetSize);
  usage.virtual_bytes = static_cast<double>(memory.PagefileUsage);
}

std::optional<double> count_descriptors() {
  DWORD handles = 0;
  if (!::GetProcessHandleCount(::GetCurrentProcess(), &handles) || handles == 0)
    return std::nullopt;
  return handles;
}

ProcessUsage process_usage() {
  ProcessUsage usage;
  HANDLE self = ::GetCurrentProcess();
  if (FILETIME unused{}, kernel{}, user{};
      ::GetProcessTimes(self, &unused, &unused, &kernel, &user)) {
    const auto ticks = std::bit_cast<std::uint64_t>(kernel) + std::bit_cast<std::uint64_t>(user);
    usage.cpu_seconds = static_cast<double>(ticks) / 1e7;
  }
  add_memory(usage);
  usage.open_descriptors = count_descriptors();
  return usage;
}

std::string own_executable() {
  std::array<wchar_t, 4096> path{};
  ::GetModuleFileNameW(nullptr, path.data(), path.size());
  return Path(path.data()).string();
}

bool wait_for_room_in_stderr(std::chrono::milliseconds /*patience*/) { return true; }

int descriptor_limit() { return 2048; }  // the C library's

void give_back_memory() {}

void tune_process() {
  // A vendor's library must not find its own helpers through PATH, nor open a dialog.
  ::SetDefaultDllDirectories(LOAD_LIBRARY_SEARCH_SYSTEM32);
  ::SetErrorMode(SEM_FAILCRITICALERRORS);
  ::SetConsoleOutputCP(CP_UTF8);
  ::_setmode(::_fileno(stdout), O_BINARY);
}

}  // namespace gputally
