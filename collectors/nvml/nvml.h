// The nvml collector: NVIDIA GPUs, through the library that comes with the driver.
#pragma once

#include "collectors/collector.h"

namespace gputally::nvml {

Collector collector(Flags& flags);

}  // namespace gputally::nvml
