#include "collectors/batch/jobs.h"

#include <algorithm>

#include "host/text.h"

namespace gputally::batch {
namespace {

// No other variable is kept.
constexpr auto wanted_variables = std::to_array<std::string_view>(
    {"CUDA_VISIBLE_DEVICES", "PBS_ACCOUNT", "PBS_JOBID", "PBS_QUEUE", "SLURM_JOB_ACCOUNT",
     "SLURM_JOB_GPUS", "SLURM_JOB_ID", "SLURM_JOB_PARTITION", "SLURM_JOB_SLUID",
     "SLURM_STEP_GPUS"});
constexpr std::size_t most_ids = 256;
constexpr std::size_t longest_word = 128;
constexpr Seconds seldom = std::chrono::hours(24);

bool is_daemon(std::string_view name) {
  return name == "slurmd" || name == "slurmstepd" || name == "pbs_mom";
}

bool has_only_uuids(std::string_view list) {
  const auto ids = split(list, ",");
  return !ids.empty() && std::all_of(ids.begin(), ids.end(), [](std::string_view id) {
    return id.starts_with("GPU-") || id.starts_with("MIG-");
  });
}

void add_ids(std::string_view list, Job& job) {
  for (const auto id : split(list, ",")) {
    if (job.ids.size() < most_ids) job.ids.emplace(id.substr(0, longest_word));
  }
}

}  // namespace

// Anyone can take a daemon's name, but not root's id.
const std::optional<Jobs::Parent>& Jobs::as_parent(Pid pid) {
  const auto [entry, is_new] = parents_.try_emplace(pid);
  std::optional<Parent>& parent = entry->second;
  if (!is_new) return parent;
  const auto name = read_stat(procfs_, pid).value_or(ProcessStat{}).short_name;
  if (!is_daemon(name) || read_uid(procfs_, pid) != 0U) return parent;
  has_scheduler_ = true;
  if (name == "slurmd") return parent;
  parent = {.is_pbs = name == "pbs_mom"};
  if (parent->is_pbs) return parent;
  const auto arguments = read_arguments(procfs_, pid);
  const auto title = arguments.empty() ? std::string() : arguments.front();
  const auto words = split(title, "[.] ");  // "slurmstepd: [123.batch]"
  if (words.size() < 3 || words[0] != "slurmstepd:") return parent;
  parent->job = words[1];
  parent->step = words[2];
  return parent;
}

Jobs::Environment Jobs::read_environment(Pid pid) {
  Environment environment;
  try {
    const auto text = read_whole(procfs_ / to_string(pid) / "environ", 8);
    for (std::string_view rest = text; !rest.empty();) {
      auto value = take_piece(rest, '\0');
      const auto name = take_piece(value, '=');
      if (std::find(wanted_variables.begin(), wanted_variables.end(), name) !=
          wanted_variables.end())
        environment.emplace(
            name, value.substr(0, name == "CUDA_VISIBLE_DEVICES" || name.ends_with("_GPUS")
                                      ? 8192
                                      : longest_word));
    }
  } catch (const std::system_error& error) {
    if (cause_of(error.code()) == Cause::denied) {
      refusal_ = {Quantity::other, "which GPUs jobs hold", Cause::denied,
                  "their environment cannot be read",
                  "run as root, or with CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH"};
    }
  } catch (const std::runtime_error&) {
    return {};  // it is too large
  }
  return environment;
}

Job& Jobs::job_of(const std::string& name, Pid task) {
  Job& job = jobs_[name];
  alive_.insert(name);
  if (wants_user_ && job.holding.user.empty()) {
    if (const auto uid = read_uid(procfs_, task)) job.holding.user = user_name(*uid);
  }
  return job;
}

bool Jobs::add_slurm_task(Pid pid, const Parent& parent) {
  auto environment = read_environment(pid);
  const auto& number = environment["SLURM_JOB_ID"];
  const auto& sluid = environment["SLURM_JOB_SLUID"];
  if (number.empty() || parent.job.empty() || (parent.job != number && parent.job != sluid))
    return false;
  Job& job = job_of(parent.job, pid);
  Holding& holding = job.holding;
  // A user can give a later step any environment, so the first word stands.
  if (holding.scheduler.empty()) {
    holding.scheduler = "slurm";
    holding.holder.slurm_job = number;
    holding.cgroup_job = sluid;
    holding.account = environment["SLURM_JOB_ACCOUNT"];
    holding.slurm_partition = environment["SLURM_JOB_PARTITION"];
  }
  // On a job's other nodes, an inherited SLURM_JOB_GPUS describes the first node.
  const auto& indices = environment[parent.step == "batch" ? "SLURM_JOB_GPUS" : "SLURM_STEP_GPUS"];
  const auto& visible = environment["CUDA_VISIBLE_DEVICES"];
  if (!indices.empty()) add_ids(has_only_uuids(visible) ? visible : indices, job);
  return true;
}

bool Jobs::add_pbs_task(Pid pid) {
  auto environment = read_environment(pid);
  const auto& name = environment["PBS_JOBID"];
  if (name.empty()) return false;
  Job& job = job_of(name, pid);
  job.holding.scheduler = "pbs";
  job.holding.holder.batch_job = name;
  job.holding.account = environment["PBS_ACCOUNT"];
  job.holding.batch_queue = environment["PBS_QUEUE"];
  add_ids(environment["CUDA_VISIBLE_DEVICES"], job);
  pbs_tasks_[pid] = name;
  return true;
}

// Daemons and PBS's tasks are looked at in every round, since they tell that a job still runs.
void Jobs::look_at(ProcessTable::Look& look) {
  look.next_in = Seconds{0};
  const auto stat = read_stat(procfs_, look.pid);
  if (!stat) {
    look.next_in = look.age;
    return;
  }
  if (look.mark != 0) {
    if (const auto task = pbs_tasks_.find(look.pid); task != pbs_tasks_.end())
      alive_.insert(task->second);
    return;
  }
  if (is_daemon(stat->short_name)) {
    if (const auto& self = as_parent(look.pid)) alive_.insert(self->job);
    return;
  }
  const auto& parent = as_parent(stat->parent);
  if (parent && parent->is_pbs && add_pbs_task(look.pid)) {
    look.mark = 1;
  } else if (!parent || (!parent->is_pbs && add_slurm_task(look.pid, *parent))) {
    // A daemon that a shell starts has the shell's name at first.
    look.next_in = !parent && look.age < Seconds{1} ? Seconds{1} : seldom;
  } else {
    look.next_in = look.age;  // its environment may not be set up yet
  }
}

void Jobs::search(Instant now) {
  alive_.clear();
  parents_.clear();
  processes_->search(Sought::batch_tasks, now, {},
                     [&](ProcessTable::Look& look) { look_at(look); });
  std::erase_if(jobs_, [&](const auto& entry) { return !alive_.contains(entry.first); });
  std::erase_if(pbs_tasks_, [&](const auto& entry) { return !processes_->lists(entry.first); });
}

}  // namespace gputally::batch
