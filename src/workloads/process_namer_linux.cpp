#include "host/text.h"
#include "workloads/cgroup.h"
#include "workloads/process_namer.h"

namespace gputally {
namespace {

// An exiting process shows in the root of every v1 hierarchy, and can outlast its v2 cgroup.
bool has_lost_its_cgroup(std::string_view stat_flags, std::string_view cgroup) {
  constexpr unsigned pf_exiting = 0x4;
  if ((parse_integer<unsigned>(stat_flags).value_or(0) & pf_exiting) == 0) return false;
  return !cgroup.starts_with("0::") || contains(cgroup, " (deleted)");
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

std::optional<Description> ProcessNamer::describe(Pid pid, Instant now) {
  const Path folder = procfs_ / to_string(pid);
  Description process;
  Workload& workload = process.workload;

  // Read before stat, which then proves that the process was still there.
  const auto cgroup = read_lines(folder / "cgroup");
  const auto status = settings_.user_label ? read_text(folder / "status") : "";

  // "12 (any ) name) S 1 ...", in which the flags are field 9 and the start time is field 22.
  const auto stat = read_text(folder / "stat");
  const auto open = stat.find('(');
  const auto close = stat.rfind(')');
  if (close != std::string::npos && open < close) {
    workload.process = stat.substr(open + 1, close - open - 1);
    const auto fields = split(std::string_view(stat).substr(close + 1), " ");
    if (fields.size() > 6 && has_lost_its_cgroup(fields[6], cgroup)) return std::nullopt;
    if (fields.size() > 19)
      process.start_time = parse_integer<std::uint64_t>(fields[19]).value_or(0);
    // A flag that says "forked, and has not yet run a program", and where the stack starts.
    constexpr unsigned pf_fork_no_exec = 0x40;
    if (fields.size() > 6)
      process.image = parse_integer<unsigned>(fields[6]).value_or(0) & pf_fork_no_exec;
    if (fields.size() > 25) process.image += parse_integer<std::uint64_t>(fields[25]).value_or(0);
  } else {
    workload.process = read_text(folder / "comm");
    if (workload.process.empty()) return std::nullopt;
  }

  auto [container_id, pod_uid, slurm_job] = parse_cgroup(cgroup);
  std::unique_lock lock(mutex_);
  auto names = pod_names_.find(container_id, pod_uid, now);
  lock.unlock();
  workload.container_id = std::move(container_id);
  workload.pod_uid = std::move(pod_uid);
  workload.slurm_job = std::move(slurm_job);
  workload.pod_namespace = std::move(names.pod_namespace);
  workload.pod = std::move(names.pod);
  workload.container = std::move(names.container);
  if (settings_.pid_label) workload.pid = to_string(pid);
  if (!settings_.user_label) return process;

  const auto uids = split(find_value(status, "Uid", ":").value_or(""), "\t ");
  if (const auto uid = uids.empty() ? std::nullopt : parse_integer<unsigned>(uids[0]))
    workload.user = remembered_user_name(*uid);
  return process;
}

}  // namespace gputally
