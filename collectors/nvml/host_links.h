// The links to the host: PCIe, and C2C to a Grace CPU. One thread at a time.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

void inspect_pcie_link(Calls& calls);
void inspect_pcie_limits(Calls& calls);
void inspect_pcie_errors(Calls& calls);
// Blocks for 40 ms, and measures only those.
void sample_pcie_traffic(Calls& calls);

unsigned count_c2c_links(Calls& calls);
void inspect_c2c_links(Calls& calls);

}  // namespace gputally::nvml
