#include <io.h>

#include <array>

#include "collectors/perfdata/folder_search.h"
#include "host/win32.h"

// After windows.h.
#include <aclapi.h>

namespace gputally::perfdata {
namespace {

// The file system matches the pattern, which spares listing a crowded Temp. Links are left out.
std::vector<Path> find_folders(const Path& parent, const wchar_t* pattern) {
  std::vector<Path> found;
  WIN32_FIND_DATAW entry{};
  HANDLE search = ::FindFirstFileW((parent / pattern).c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return found;  // NOLINT(performance-no-int-to-ptr)
  do {
    const auto kind =
        entry.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT);
    if (kind == FILE_ATTRIBUTE_DIRECTORY && entry.cFileName[0] != L'.')
      found.push_back(parent / entry.cFileName);
  } while (::FindNextFileW(search, &entry));
  ::FindClose(search);
  return found;
}

std::vector<Path> list_temporary_folders() {
  const Path windows = system_folder().parent_path();
  std::array<wchar_t, MAX_PATH + 1> own{};
  ::GetTempPathW(own.size(), own.data());
  std::vector<Path> found{own.data(), windows / "Temp", windows / "SystemTemp"};
  for (const Path& profiles : {profiles_folder(), windows / "ServiceProfiles"}) {
    for (const Path& profile : find_folders(profiles, L"*")) {
      const Path temporary = profile / "AppData\\Local\\Temp";
      const auto remote_desktops = find_folders(temporary, L"???");  // each has a numbered folder
      found.push_back(temporary);
      found.insert(found.end(), remote_desktops.begin(), remote_desktops.end());
    }
  }
  return found;
}

std::vector<Path> list_folders() {
  std::vector<Path> found;
  for (const Path& temporary : list_temporary_folders()) {
    const auto inside = find_folders(temporary, L"hsperfdata_*");
    found.insert(found.end(), inside.begin(), inside.end());
  }
  return found;
}

// An administrator's files may belong to the group.
bool is_owned_by(HANDLE file, Pid pid) {
  const Win32Handle process = open_process(pid);
  PSID owner = nullptr;
  PSECURITY_DESCRIPTOR storage = nullptr;
  if (!process || ::GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner,
                                    nullptr, nullptr, nullptr, &storage) != ERROR_SUCCESS) {
    return false;
  }
  bool is_owned = false;
  for (const auto kind : {TokenUser, TokenOwner}) {
    auto sid = sid_of(process, kind);
    is_owned = is_owned || (owner != nullptr && !sid.empty() && ::EqualSid(owner, sid.data()));
  }
  ::LocalFree(storage);
  return is_owned;
}

Descriptor open_own(const Path& path, Pid pid) {
  Descriptor file = open_shared(path.c_str(), FILE_FLAG_OPEN_REPARSE_POINT);
  if (!file) return {};
  auto* handle =
      reinterpret_cast<HANDLE>(::_get_osfhandle(file.get()));  // NOLINT(performance-no-int-to-ptr)
  BY_HANDLE_FILE_INFORMATION status{};
  const bool is_plain =
      ::GetFileType(handle) == FILE_TYPE_DISK && ::GetFileInformationByHandle(handle, &status) &&
      (status.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0 && status.nNumberOfLinks <= 1;
  if (!is_plain || !is_owned_by(handle, pid)) return {};
  return file;
}

}  // namespace

std::unique_ptr<Probe> make_search(const Context& context, const Settings& settings,
                                   std::shared_ptr<Publishers> publishers) {
  return make_folder_search({list_folders, open_own}, context.processes, settings,
                            std::move(publishers));
}

}  // namespace gputally::perfdata
