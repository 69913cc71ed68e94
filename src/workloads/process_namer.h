// Reads who a process works for. It remembers nothing about processes. Any thread.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "host/pid.h"
#include "model/workload.h"
#include "workloads/container_names.h"
#include "workloads/pod_names.h"

namespace gputally {

using CommandTest = std::function<bool(const Path& procfs, Pid)>;

struct WorkloadSettings {
  bool enabled = true;
  bool pid_label = false;
  bool user_label = false;
  NameLookup docker_name;     // optional
  CommandTest is_of_command;  // only under "gputally run"
};

struct Description {
  Workload workload;
  // Tells apart two users of one pid. In ticks since boot on Linux, else microseconds since 1970.
  std::uint64_t start_time = 0;
  std::uint64_t image = 0;  // changes when the process starts another program
};

// False too for one that has ended and is not yet reaped.
bool is_running(const Path& procfs, Pid pid);

// On Linux and macOS. The number itself for a user with no name.
std::string user_name(unsigned uid);

class ProcessNamer {
 public:
  ProcessNamer(const Roots& roots, const WorkloadSettings& settings)
      : procfs_(roots.procfs),
        settings_(settings),
        pod_names_(roots.logs),
        container_names_(roots.procfs, settings.docker_name) {}

  // Empty for a process that is hidden, gone, or too far gone to say where it ran. Any other
  // failure loses only its own field.
  std::optional<Description> describe(Pid pid, Instant now);
  // In place of the short name that `describe` gives. It is dearer, so ask once for each program.
  std::string whole_name(Pid pid, const std::string& short_name) const;
  bool follows_a_command() const { return settings_.is_of_command != nullptr; }
  bool is_of_command(Pid pid) const {
    return follows_a_command() && settings_.is_of_command(procfs_, pid);
  }
  // For use that cannot be traced to a process.
  Description unknown(Pid pid) const {
    return {{.pid = settings_.pid_label ? to_string(pid) : ""}};
  }

 private:
  std::string remembered_user_name(unsigned uid);

  const Path procfs_;
  const WorkloadSettings settings_;
  std::mutex mutex_;
  PodNames pod_names_;
  ContainerNames container_names_;
  std::map<unsigned, std::string> user_names_;
};

}  // namespace gputally
