// The nvml collector: NVIDIA GPUs, through the library that comes with the driver.
#pragma once

#include "host/pci_names.h"
#include "metrics/source.h"

namespace gputally::nvml {

std::unique_ptr<Source> make_source(const std::string& library, const Roots& roots,
                                    const PciDatabases& databases,
                                    const WorkloadSettings& workloads);

}  // namespace gputally::nvml
