// NVLink, between GPUs. One thread at a time.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

struct NvLink {
  unsigned number;
  bool is_up;
};

std::vector<NvLink> list_nvlinks(Calls& calls);
void inspect_nvlink_traffic(Calls& calls, const std::vector<NvLink>& links);
// Speeds and errors, which take up to twelve queries a link.
void inspect_nvlink_health(Calls& calls, const std::vector<NvLink>& links);

}  // namespace gputally::nvml
