#include <algorithm>

#include "host/procstat.h"
#include "host/text.h"
#include "workloads/container_names.h"

namespace gputally {

// Podman starts each container under a conmon, with "-c ID" and "-n NAME".
std::string ContainerNames::podman_name(const std::string& id, Pid member) const {
  constexpr int most_ancestors = 64;
  Pid pid = member;
  for (int step = 0; step < most_ancestors; ++step) {
    const auto stat = read_stat(procfs_, pid);
    if (!stat) break;
    if (stat->short_name == "conmon") {
      const auto arguments = read_arguments(procfs_, pid);
      const auto value_of = [&](std::string_view option) {
        const auto at = std::find(arguments.begin(), arguments.end(), option);
        return arguments.end() - at > 1 ? *(at + 1) : "";
      };
      // One inside the container could claim any name.
      const auto cgroup = read_lines(procfs_ / to_string(pid) / "cgroup");
      const bool is_inside = contains(cgroup, id) && !contains(cgroup, "conmon-" + id);
      if (value_of("-c") == id && !is_inside) return value_of("-n");
    }
    pid = stat->parent;
  }
  return {};
}

std::string ContainerNames::find(const std::string& id, Pid member, Instant now) {
  constexpr Seconds period{60};  // a container can be renamed
  std::unique_lock lock(mutex_);
  if (const auto known = by_id_.find(id);
      known != by_id_.end() && now - known->second.read_at < period)
    return known->second.name;
  lock.unlock();
  std::string name = docker_name_ ? docker_name_(id) : "";
  if (name.empty()) name = podman_name(id, member);
  lock.lock();
  std::erase_if(by_id_,
                [&](const auto& entry) { return now - entry.second.read_at > 10 * period; });
  Entry& entry = by_id_[id];
  entry.read_at = now;
  if (!name.empty()) entry.name = std::move(name);
  return entry.name;
}

}  // namespace gputally
