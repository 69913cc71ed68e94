// What only NVIDIA's driver tells, for the simulated H100.
#pragma once

#include "model/reading.h"

namespace gputally::demo {

// `load` is a share of the time, and `started` the start of the demo, since the Unix epoch.
void read_nvidia(double load, double busy_seconds, double started, Reading& out);

// The faults that the kernel logged before the demo started.
std::vector<GpuFault> simulate_log(Instant now);

}  // namespace gputally::demo
