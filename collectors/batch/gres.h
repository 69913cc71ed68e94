// The order of a node's GPUs in Slurm's gres.conf, in which a job's indices count. Any thread.
#pragma once

#include <string>
#include <vector>

namespace gputally::batch {

struct GpuOrder {
  std::vector<std::string> devices;  // as a Holding names them
  std::string doubt;                 // why the order is not known
};

// `in_pci_order` has the addresses of the NVIDIA GPUs, for a file that has Slurm detect them.
GpuOrder parse_gres(std::string_view text, std::string_view host,
                    const std::vector<std::string>& in_pci_order);

}  // namespace gputally::batch
