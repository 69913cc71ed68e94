#include "collectors/perfdata/mappings.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/text.h"

namespace gputally::perfdata {
namespace {

constexpr int read_flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY;
constexpr std::size_t most_files = 8;

bool is_own_perfdata(const Path& path, std::string_view own_pid) {
  const auto folder = path.parent_path().filename().string();
  return (folder.starts_with("hsperfdata_") && path.filename() == own_pid) ||
         (folder.starts_with("gputally_") && path.stem() == own_pid);
}

// One component at a time, since a link anywhere could lead out of a container. The result names
// the file without opening it, which for a device could do harm.
Descriptor find_beneath(const Path& root, const Path& path) {
  Descriptor place(::open(root.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  for (const auto& name : path.relative_path()) {
    if (!place || name == "..") return {};
    place = Descriptor(::openat(place.get(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  }
  return place;
}

}  // namespace

// Lines are "addresses permissions offset device inode path".
Mappings parse_mappings(std::string_view maps, std::string_view own_pid) {
  constexpr std::string_view deleted = " (deleted)";
  Mappings found{.is_jvm = contains(maps, "/libjvm.so")};
  for (auto at = maps.find(" rw-s ");
       at != std::string_view::npos && found.files.size() < most_files;
       at = maps.find(" rw-s ", at + 1)) {
    const auto start = maps.rfind('\n', at) + 1;
    const auto line = maps.substr(start, maps.find('\n', at) - start);
    const auto slash = std::min(line.find('/'), line.size());
    const auto fields = split(line.substr(0, slash), " ");
    auto path = line.substr(slash);
    const bool is_deleted = path.ends_with(deleted);
    if (is_deleted) path.remove_suffix(deleted.size());
    if (fields.size() != 5 || !is_own_perfdata(path, own_pid)) continue;
    found.files.push_back({std::string(path), parse_integer<std::uint64_t>(fields[4]).value_or(0),
                           std::string(fields[0]), is_deleted});
  }
  return found;
}

std::shared_ptr<const MappedFile> open_mapped(const Path& process, const Mappings::File& file,
                                              unsigned owner_uid) {
  const Path path = file.path;
  Descriptor place =
      file.is_deleted
          ? Descriptor(::open((process / "map_files" / file.addresses).c_str(), O_PATH | O_CLOEXEC))
          : find_beneath(process / "root", path);
  // For a process in a chroot or with a private /tmp, the map can show the path as we see it.
  if (!place && !file.is_deleted)
    place = find_beneath(process / "root", "tmp" / path.parent_path().filename() / path.filename());
  struct stat status {};
  if (!place || ::fstat(place.get(), &status) != 0) {
    throw std::runtime_error(file.path + (file.is_deleted
                                              ? " was deleted, and only root can still read it"
                                              : " cannot be reached"));
  }

  if (!S_ISREG(status.st_mode) || status.st_ino != file.inode || status.st_nlink > 1 ||
      status.st_uid != owner_uid) {
    throw std::runtime_error(file.path + " is not the process's own regular file");
  }
  Descriptor opened(::open(("/proc/self/fd/" + std::to_string(place.get())).c_str(), read_flags));
  if (!opened) throw std::system_error(last_error(), file.path);
  return std::make_shared<MappedFile>(std::move(opened), file.path);
}

}  // namespace gputally::perfdata
