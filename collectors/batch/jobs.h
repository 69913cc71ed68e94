// Finds Slurm's and PBS's jobs among the processes, and reads what each was given from the
// environment of the tasks that their daemons start. One thread at a time.
#pragma once

#include <map>
#include <set>

#include "collectors/collector.h"
#include "host/procstat.h"

namespace gputally::batch {

struct Job {
  Holding holding;            // with no device
  std::set<std::string> ids;  // indices or UUIDs
};

class Jobs {
 public:
  explicit Jobs(const Context& context)
      : procfs_(context.roots.procfs),
        processes_(context.processes),
        wants_user_(context.workloads.user_label) {}

  void search(Instant now);
  // Whether a scheduler's daemon has ever been seen.
  bool has_scheduler() const { return has_scheduler_; }
  const std::map<std::string, Job>& all() const { return jobs_; }
  const std::optional<Missing>& refusal() const { return refusal_; }

 private:
  using Environment = std::map<std::string, std::string>;
  struct Parent {
    bool is_pbs = false;
    std::string job;  // with the step, from a slurmstepd's title
    std::string step;
  };

  void look_at(ProcessTable::Look& look);
  const std::optional<Parent>& as_parent(Pid pid);
  Environment read_environment(Pid pid);
  bool add_slurm_task(Pid pid, const Parent& parent);
  bool add_pbs_task(Pid pid);
  Job& job_of(const std::string& name, Pid task);

  Path procfs_;
  std::shared_ptr<ProcessTable> processes_;
  bool wants_user_;
  bool has_scheduler_ = false;
  std::map<std::string, Job> jobs_;
  std::map<Pid, std::string> pbs_tasks_;  // to their jobs
  std::optional<Missing> refusal_;
  // Of this round.
  std::map<Pid, std::optional<Parent>> parents_;
  std::set<std::string> alive_;
};

}  // namespace gputally::batch
