// What the Windows-only files share. Any thread.
#pragma once

#include <windows.h>

#include <memory>
#include <vector>

#include "host/file.h"
#include "host/pid.h"

namespace gputally {

struct CloseWin32Handle {
  void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
using Win32Handle = std::unique_ptr<void, CloseWin32Handle>;

inline std::error_code last_win32_error() {
  return {static_cast<int>(::GetLastError()), std::system_category()};
}

// Null for one that is gone or denied.
Win32Handle open_process(Pid pid);

// The user or the default owner of a process. Empty when denied.
std::vector<char> sid_of(const Win32Handle& process, TOKEN_INFORMATION_CLASS kind);

// The owner may go on writing the file, and delete it.
Descriptor open_shared(const wchar_t* path, DWORD flags);

// None comes from a variable. The shell's own function would load the whole desktop's libraries.
Path system_folder();
Path program_files_folder();
Path profiles_folder();

}  // namespace gputally
