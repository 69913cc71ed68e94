// What a scheduler has given to a pod or a job, and the names by which it knows GPUs.
#pragma once

#include <string>

#include "model/workload.h"

namespace gputally {

struct Holding {
  std::string scheduler;
  std::string id;  // of the GPU or slice, in the scheduler's own words
  // A GPU's address, UUID or node, or a slice's name. Empty if the id does not tell.
  std::string device;
  std::string doubt;            // why it does not
  bool is_by_position = false;  // it came from counting whole GPUs, so slices spoil it

  Workload holder;
  std::string cgroup_job;  // the job as its processes' cgroups name it, where that differs
  std::string account;
  std::string slurm_partition;
  std::string batch_queue;
  std::string user;
};

// A slice may have several.
struct SliceName {
  std::string partition;
  std::string name;
};

}  // namespace gputally
