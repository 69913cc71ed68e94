// What /proc/PID/cgroup tells about a process's container, pod, job and service. Any thread.
#pragma once

#include <string_view>

#include "model/workload.h"

namespace gputally {

Workload parse_cgroup(std::string_view text);

bool is_container_id(std::string_view text);

}  // namespace gputally
