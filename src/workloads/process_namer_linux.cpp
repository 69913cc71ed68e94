#include "host/procstat.h"
#include "workloads/cgroup.h"
#include "workloads/process_namer.h"
#include "workloads/program_name.h"

namespace gputally {
namespace {

constexpr unsigned pf_exiting = 0x4;
constexpr unsigned pf_fork_no_exec = 0x40;  // forked, and has not yet run a program

// An exiting process shows in the root of every v1 hierarchy, and can outlast its v2 cgroup.
bool has_lost_its_cgroup(const ProcessStat& stat, std::string_view cgroup) {
  if ((stat.flags & pf_exiting) == 0) return false;
  return !cgroup.starts_with("0::") || cgroup.find(" (deleted)") != std::string_view::npos;
}

}  // namespace

bool is_running(const Path& procfs, Pid pid) {
  const Path folder = procfs / to_string(pid);
  const auto [statm, error] = read_page(folder / "statm");
  return error ? is_present(folder) : !statm.starts_with("0 ");
}

// The lookup may wait on a directory server, so it holds no lock.
std::string ProcessNamer::remembered_user_name(unsigned uid) {
  std::unique_lock lock(mutex_);
  if (const auto known = user_names_.find(uid); known != user_names_.end()) return known->second;
  lock.unlock();
  std::string name = user_name(uid);
  lock.lock();
  return user_names_[uid] = std::move(name);
}

std::string ProcessNamer::whole_name(Pid pid, const std::string& short_name) const {
  std::error_code unreadable;
  const auto executable =
      std::filesystem::read_symlink(procfs_ / to_string(pid) / "exe", unreadable);
  return program_name(short_name, read_arguments(procfs_, pid), executable.native());
}

std::optional<Description> ProcessNamer::describe(Pid pid, Instant now) {
  const Path folder = procfs_ / to_string(pid);
  // Read before stat, which then proves that the process was still there.
  const auto cgroup = read_lines(folder / "cgroup");
  const auto uid = settings_.user_label ? read_uid(procfs_, pid) : std::nullopt;
  const auto stat = read_stat(procfs_, pid).value_or(ProcessStat{});
  if (has_lost_its_cgroup(stat, cgroup)) return std::nullopt;

  Description process{parse_cgroup(cgroup), stat.start_time,
                      (stat.flags & pf_fork_no_exec) + stat.stack_start};
  Workload& workload = process.workload;
  workload.process = stat.short_name.empty() ? read_text(folder / "comm") : stat.short_name;
  if (workload.process.empty() && stat.start_time == 0) return std::nullopt;

  std::unique_lock lock(mutex_);
  auto names = pod_names_.find(workload.container_id, workload.pod_uid, now);
  lock.unlock();
  if (names.pod.empty() && workload.pod_uid.empty() && is_container_id(workload.container_id))
    names.container = container_names_.find(workload.container_id, pid, now);
  workload.pod_namespace = std::move(names.pod_namespace);
  workload.pod = std::move(names.pod);
  if (!names.container.empty()) workload.container = std::move(names.container);
  if (settings_.pid_label) workload.pid = to_string(pid);
  if (uid) workload.user = remembered_user_name(*uid);
  return process;
}

}  // namespace gputally
