// What /proc/PID/cgroup tells about a process's container, pod and job. Any thread.
#pragma once

#include <string>
#include <string_view>

namespace gputally {

struct CgroupIds {
  std::string container_id;
  std::string pod_uid;
  std::string slurm_job;
};

CgroupIds parse_cgroup(std::string_view text);

bool is_container_id(std::string_view text);

}  // namespace gputally
