#include <libproc.h>
#include <unistd.h>

#include <array>

#include "host/file.h"
#include "host/process.h"

namespace gputally {

std::optional<double> count_descriptors() {
  return static_cast<double>(list_names("/dev/fd").size()) - 1;  // less the listing's own
}

void add_memory(ProcessUsage& usage) {
  proc_taskinfo task{};
  if (::proc_pidinfo(::getpid(), PROC_PIDTASKINFO, 0, &task, sizeof task) != sizeof task) return;
  usage.resident_bytes = static_cast<double>(task.pti_resident_size);
  usage.virtual_bytes = static_cast<double>(task.pti_virtual_size);
}

std::string own_executable() {
  std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
  ::proc_pidpath(::getpid(), path.data(), path.size());
  return path.data();
}

void give_back_memory() {}

void tune_process() { raise_descriptor_limit(); }

}  // namespace gputally
