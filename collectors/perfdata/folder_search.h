// Finds JVMs by their files, on systems that do not show what a process has mapped.
#pragma once

#include "collectors/perfdata/search.h"

namespace gputally::perfdata {

struct TemporaryFolders {
  // Every user's hsperfdata_* folder.
  std::function<std::vector<Path>()> list;
  // Gives nothing for a link, or for a file that the process's user does not own.
  std::function<Descriptor(const Path&, Pid)> open_own;
};

std::unique_ptr<Probe> make_folder_search(TemporaryFolders folders,
                                          std::shared_ptr<ProcessTable> processes,
                                          const Settings& settings,
                                          std::shared_ptr<Publishers> publishers);

}  // namespace gputally::perfdata
