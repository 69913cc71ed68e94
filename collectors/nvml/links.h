// PCIe and NVLink. One thread at a time.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

struct NvLink {
  unsigned number;
  bool is_up;
};

std::vector<NvLink> list_nvlinks(Calls& calls);
void inspect_nvlink_traffic(Calls& calls, const std::vector<NvLink>& links);
// Up to four calls a link.
void inspect_nvlink_errors(Calls& calls, const std::vector<NvLink>& links);

void inspect_pcie_link(Calls& calls);
// Blocks for 40 ms, and measures only those.
void sample_pcie_traffic(Calls& calls);

}  // namespace gputally::nvml
