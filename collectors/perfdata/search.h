// Finds the processes that publish PerfData, on a thread of its own: reading a process's memory
// map can block.
#pragma once

#include "collectors/perfdata/mapped_file.h"
#include "collectors/perfdata/perfdata.h"
#include "host/latest.h"

namespace gputally::perfdata {

struct Publisher {
  Pid pid;
  Workload workload;
  std::vector<std::shared_ptr<const MappedFile>> files;
};
using Publishers = Latest<std::vector<Publisher>>;

std::unique_ptr<Probe> make_search(const Roots& roots, const Settings& settings,
                                   const WorkloadSettings& workloads,
                                   std::shared_ptr<Publishers> publishers);

}  // namespace gputally::perfdata
