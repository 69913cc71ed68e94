#include <fcntl.h>
#include <io.h>

#include <array>
#include <cerrno>

#include "host/win32.h"

namespace gputally {
namespace {

Path registered_folder(const wchar_t* key, const wchar_t* value) {
  std::array<wchar_t, MAX_PATH> text{};
  DWORD bytes = sizeof text;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto status =
      ::RegGetValueW(HKEY_LOCAL_MACHINE, key, value, RRF_RT_REG_SZ, nullptr, text.data(), &bytes);
  return status == ERROR_SUCCESS ? text.data() : L"<none>";
}

}  // namespace

Descriptor open_shared(const wchar_t* path, DWORD flags) {
  // Should the path lead to someone's pipe, they may not take our identity.
  HANDLE file =
      ::CreateFileW(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    nullptr, OPEN_EXISTING, flags | SECURITY_SQOS_PRESENT, nullptr);
  if (file == INVALID_HANDLE_VALUE) {  // NOLINT(performance-no-int-to-ptr)
    errno = last_win32_error().default_error_condition().value();
    return {};
  }
  return Descriptor(::_open_osfhandle(reinterpret_cast<std::intptr_t>(file), O_RDONLY));
}

Descriptor open_to_read(const wchar_t* path) { return open_shared(path, 0); }

std::ptrdiff_t read_from_start(const Descriptor& file, std::span<char> buffer) {
  if (::_lseek(file.get(), 0, SEEK_SET) != 0) return -1;
  return ::_read(file.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
}

bool is_present(const Path& path) { return ::_waccess(path.c_str(), 0) == 0; }

Path system_folder() {
  std::array<wchar_t, MAX_PATH> text{};
  ::GetSystemDirectoryW(text.data(), text.size());
  return text.data();
}

Path program_files_folder() {
  return registered_folder(LR"(SOFTWARE\Microsoft\Windows\CurrentVersion)", L"ProgramFilesDir");
}

Path profiles_folder() {
  return registered_folder(LR"(SOFTWARE\Microsoft\Windows NT\CurrentVersion\ProfileList)",
                           L"ProfilesDirectory");
}

}  // namespace gputally
