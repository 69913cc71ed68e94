#include "workloads/hidden_processes.h"

#include "host/text.h"

namespace gputally {

// Only the host's PID namespace has the kernel's threads, and their parent is always process 2.
bool has_own_pid_namespace(const Path& procfs) {
  return is_present(procfs / "1") && !contains(read_text(procfs / "2/stat"), "(kthreadd)");
}

std::optional<Missing> why_processes_are_hidden(const Path& procfs) {
  if (!is_present(procfs / "1")) {
    return Missing{Quantity::workloads, "other users' processes", Cause::denied,
                   "procfs hides them (hidepid)",
                   "add gputally's user to the group that procfs's gid= option names"};
  }
  if (!has_own_pid_namespace(procfs)) return std::nullopt;
  return Missing{Quantity::workloads, "workloads and JVMs outside this container",
                 Cause::no_host_pid_namespace, "only this PID namespace's processes can be seen",
                 "run with --pid=host, or with hostPID: true in Kubernetes"};
}

}  // namespace gputally
