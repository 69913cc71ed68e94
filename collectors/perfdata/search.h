// Finds the processes that publish PerfData, in a probe of its own: reading a process's memory
// map can block.
#pragma once

#include "collectors/perfdata/mapped_file.h"
#include "collectors/perfdata/perfdata.h"
#include "host/latest.h"

namespace gputally::perfdata {

struct Publisher {
  Pid pid;
  Group group;
  std::vector<std::shared_ptr<const MappedFile>> files;
  unsigned uid = 0;  // on Linux

  // Limits are shared fairly among these.
  std::string owner() const {
    if (!group->pod_uid.empty()) return group->pod_uid;
    return group->container_id.empty() ? std::to_string(uid) : group->container_id;
  }
};
using Publishers = Latest<std::vector<Publisher>>;

std::unique_ptr<Probe> make_search(const Context& context, const Settings& settings,
                                   std::shared_ptr<Publishers> publishers);

}  // namespace gputally::perfdata
