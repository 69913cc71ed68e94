// The drm collector: GPUs that Linux describes in sysfs.
#pragma once

#include "host/pci_names.h"
#include "metrics/source.h"

namespace gputally::drm {

std::unique_ptr<Source> make_source(const Roots& roots, const PciDatabases& databases,
                                    const WorkloadSettings& workloads);

}  // namespace gputally::drm
