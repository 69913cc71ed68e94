// Who a process works for: its name, container, pod and job. One thread at a time.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "host/pod_names.h"

namespace gputally {

enum class Pid : std::uint32_t {};

inline std::string to_string(Pid pid) { return std::to_string(static_cast<std::uint32_t>(pid)); }

// An empty field is unknown, or not wanted.
struct Workload {
  std::string process;
  std::string container_id;
  std::string pod_namespace;
  std::string pod;
  std::string pod_uid;
  std::string container;
  std::string slurm_job;
  std::string pid;
  std::string user;
};

struct WorkloadSettings {
  bool enabled = true;
  bool pid_label = false;
  bool user_label = false;
};

struct Process {
  Workload workload;
  // Tells apart two users of one pid. In ticks since boot on Linux, else microseconds since 1970.
  std::uint64_t start_time = 0;
};

// False too for one that has ended and is not yet reaped.
bool is_running(const Path& procfs, Pid pid);

// On Linux and macOS. The number itself for a user with no name.
std::string user_name(unsigned uid);

class ProcessNamer {
 public:
  ProcessNamer(const Roots& roots, WorkloadSettings settings)
      : procfs_(roots.procfs), settings_(settings), pod_names_(roots.logs) {}

  // Empty for a process that is hidden, gone, or too far gone to say where it ran. Any other
  // failure loses only its own field.
  std::optional<Process> describe(Pid pid, Instant now);
  // For use that cannot be traced to a process.
  Process unknown(Pid pid) const { return {{.pid = settings_.pid_label ? to_string(pid) : ""}}; }

 private:
  Path procfs_;
  WorkloadSettings settings_;
  PodNames pod_names_;
  std::map<unsigned, std::string> user_names_;
};

}  // namespace gputally
