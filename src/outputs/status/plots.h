// One GPU's load, power and memory over the last five minutes.
#pragma once

#include "outputs/summary/summary.h"

namespace gputally {

std::string plots(const GpuSummary& gpu, Instant now);

}  // namespace gputally
