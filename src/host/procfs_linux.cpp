#include <dirent.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "host/bytes.h"
#include "host/procfs.h"
#include "host/text.h"

namespace gputally {
namespace {

// std::filesystem takes twice as long, and hides the inode.
template <class Visit>
std::error_code for_each_numbered(const std::string& path, Visit visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
  if (!folder) return last_error();
  // NOLINTNEXTLINE(concurrency-mt-unsafe): safe on a stream that no other thread has
  while (const dirent* entry = ::readdir(folder.get())) {
    if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9') visit(::dirfd(folder.get()), *entry);
  }
  return {};
}

std::error_code visit_descriptors(const std::string& owner,
                                  const std::function<void(const OpenFile&)>& visit,
                                  std::size_t& visited) {
  std::error_code denied;
  const auto error = for_each_numbered(owner + "/fd", [&](int folder, const dirent& entry) {
    if (denied) return;
    std::array<char, 256> target;
    const auto length = ::readlinkat(folder, entry.d_name, target.data(), target.size());
    if (length < 0 && errno == EACCES) denied = last_error();
    if (length <= 0) return;
    ++visited;
    visit({entry.d_name, {target.data(), static_cast<std::size_t>(length)}, owner});
  });
  throw_if_exhausted(error);
  return error ? error : denied;
}

}  // namespace

// The newest pid is of the reader's namespace, so it tells nothing about another's /proc. gVisor
// always gives 0.
std::optional<Census> take_census(const Path& procfs) {
  std::error_code absent;
  if (std::filesystem::read_symlink(procfs / "self", absent) != std::to_string(::getpid()))
    return std::nullopt;
  const auto load = read_text(procfs / "loadavg");
  const auto fields = split(load, " /");
  const auto number = [&](std::size_t at) {
    return at < fields.size() ? parse_integer<unsigned>(fields[at]).value_or(0) : 0;
  };
  if (number(5) == 0) return std::nullopt;
  return {{number(4), Pid{number(5)}}};
}

// An entry's d_off is the place of the next, which gives the offset if all agree on it.
ProcessList list_processes(const Path& procfs) {
  ProcessList list;
  std::optional<long> place;
  std::size_t agreeing = 0;
  const auto error = for_each_numbered(procfs.string(), [&](int /*folder*/, const dirent& entry) {
    const auto pid = parse_integer<std::uint32_t>(entry.d_name);
    if (!pid) return;
    list.entries.push_back({Pid{*pid}, entry.d_ino});
    if (place && !list.offset) list.offset = *place - *pid;
    if (place && list.offset == *place - *pid) ++agreeing;
    place = entry.d_off;
  });
  if (error && error != std::errc::no_such_file_or_directory)
    throw std::system_error(error, procfs.string());
  if (10 * agreeing < 9 * list.entries.size()) list.offset.reset();  // a few may end meanwhile
  std::sort(list.entries.begin(), list.entries.end(),
            [](const auto& a, const auto& b) { return a.pid < b.pid; });
  return list;
}

// readdir would fetch a thousand at once, and the kernel works for each.
std::vector<ProcessEntry> list_processes_between(const Path& procfs, long offset, Pid older,
                                                 Pid newest) {
  const Descriptor folder = open_to_read(procfs.c_str());
  if (!folder) throw std::system_error(last_error(), procfs.string());
  ::lseek(folder.get(), offset + static_cast<long>(older) + 1, SEEK_SET);
  std::vector<ProcessEntry> entries;
  alignas(dirent64) std::array<char, 512> buffer{};
  for (long length = 0;
       (length = ::syscall(SYS_getdents64, folder.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* next = buffer.data(); next < buffer.data() + length;) {
      const Pid pid{parse_integer<std::uint32_t>(next + offsetof(dirent64, d_name)).value_or(0)};
      const std::string_view head(next, offsetof(dirent64, d_name));
      if (pid > newest) return entries;
      if (pid > older) entries.push_back({pid, *little_endian(head, offsetof(dirent64, d_ino), 8)});
      next += *little_endian(head, offsetof(dirent64, d_reclen), 2);
    }
  }
  return entries;
}

// A main thread that has ended has no descriptors and belongs to root. The other threads go on.
std::error_code for_each_open_file(const Path& procfs, Pid pid,
                                   const std::function<void(const OpenFile&)>& visit) {
  const std::string process = procfs.string() + "/" + to_string(pid);
  std::size_t visited = 0;
  auto error = visit_descriptors(process, visit, visited);
  if (visited > 0 || !contains(read_text(process + "/stat"), ") Z ")) return error;
  for (const auto thread : list_numbered(process + "/task", "")) {
    error = visit_descriptors(process + "/task/" + std::to_string(thread), visit, visited);
    if (visited > 0) break;
  }
  return error;
}

std::optional<unsigned> device_minor(const Path& path, unsigned major_number) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || !S_ISCHR(status.st_mode)) return std::nullopt;
  if (major(status.st_rdev) != major_number) return std::nullopt;
  return minor(status.st_rdev);
}

}  // namespace gputally
