#include <fcntl.h>
#include <sys/stat.h>

#include "collectors/perfdata/folder_search.h"
#include "host/bsd_process.h"

namespace gputally::perfdata {
namespace {

// Each user's temporary folder is /var/folders/*/*/T, where /var is a link.
std::vector<Path> list_folders() {
  const Path root = "/private/var/folders";
  std::vector<Path> found;
  for (const auto& bucket : list_names(root)) {
    for (const auto& user : list_names(root / bucket)) {
      const Path temporary = root / bucket / user / "T";
      struct stat status {};
      if (::lstat(temporary.c_str(), &status) != 0) continue;
      found.push_back(temporary / ("hsperfdata_" + user_name(status.st_uid)));
    }
  }
  return found;
}

Descriptor open_own(const Path& path, Pid pid) {
  Descriptor file(
      ::open(path.c_str(), O_RDONLY | O_NOFOLLOW_ANY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY));
  const auto process = bsd_process(pid);
  struct stat status {};
  if (!file || !process || ::fstat(file.get(), &status) != 0) return {};
  if (!S_ISREG(status.st_mode) || status.st_nlink > 1 || status.st_uid != process->pbi_uid)
    return {};
  return file;
}

}  // namespace

std::unique_ptr<Probe> make_search(const Context& context, const Settings& settings,
                                   std::shared_ptr<Publishers> publishers) {
  return make_folder_search({list_folders, open_own}, context.processes, settings,
                            std::move(publishers));
}

}  // namespace gputally::perfdata
